import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';

test("our threads compile nothing in the background, and the process's other threads still do", () => {
  const script = `
    import { once } from 'node:events';
    import { Worker } from 'node:worker_threads';
    import { withoutBackgroundCompiler } from './dist/gateway/start-thread.js';
    const code = "require('node:worker_threads').parentPort.postMessage(%IsConcurrentRecompilationSupported())";
    const start = () => new Worker(code, { eval: true, execArgv: [] });
    const ask = async (worker) => (await once(worker, 'message'))[0];
    const ours = await Promise.all([start, start].map(withoutBackgroundCompiler).map(ask));
    console.log(JSON.stringify([...ours, await ask(start()), %IsConcurrentRecompilationSupported()]));`;
  const args = ['--allow-natives-syntax', '--input-type=module', '--eval', script];
  expect(JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' }))).toEqual([false, false, true, true]);
});
