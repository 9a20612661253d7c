import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startThread } from './start-thread.js';

/** Saves a thread's code, and gives the path that `startThread` takes. */
function scriptOf(code) {
  const folder = mkdtempSync(join(tmpdir(), 'toolbay-thread-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'thread.mjs'), `import { parentPort } from 'node:worker_threads';\n${code}`);
  return relative('dist/gateway', join(folder, 'thread.mjs'));
}

function start(code) {
  const seen = { messages: [], exits: [] };
  const thread = startThread(scriptOf(code), {
    resourceLimits: { maxOldGenerationSizeMb: 16 },
    onMessage: (message) => seen.messages.push(message),
    onExit: (errorCode) => seen.exits.push(errorCode),
  });
  onTestFinished(thread.terminate);
  return { thread, seen };
}

test('a thread gets messages in order, with their bytes, and none of the environment', async () => {
  const { thread, seen } = start(
    'parentPort.on("message", (sent) => parentPort.postMessage([sent, { ...process.env }]));',
  );
  const sent = ['first', Uint8Array.of(1, 2)];
  for (const message of sent) thread.postMessage(message);
  await expect.poll(() => seen.messages).toEqual(sent.map((message) => [message, {}]));
});

test("nor has a thread's process the gateway's secrets", async () => {
  vi.stubEnv('GATEWAY_SECRET', 'hush');
  const { seen } = start('parentPort.postMessage(process.report.getReport().environmentVariables);');
  await expect.poll(() => seen.messages).toHaveLength(1);
  expect(seen.messages[0]).not.toHaveProperty('GATEWAY_SECRET');
});

test.each([
  ['throws', 'throw new RangeError("a path");', 'RangeError'],
  ['fills its heap', 'for (const kept = []; ; ) kept.push([kept.length]);', 'ERR_WORKER_OUT_OF_MEMORY'],
  ['takes its whole process with it', 'process.kill(process.pid, "SIGKILL");', undefined],
])('when a thread %s, we are told, and live on', async (_, code, errorCode) => {
  const { thread, seen } = start(code);
  await expect.poll(() => seen.exits).toEqual([errorCode]);
  thread.postMessage('too late');
});

test('a thread that never yields ends when the gateway is killed', async () => {
  const server = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const script = scriptOf(`
    import { connect } from 'node:net';
    connect(${server.address().port}, '127.0.0.1', () => { for (;;); });`);
  const program = `
    import { startThread } from './dist/gateway/kernel/threads/start-thread.js';
    startThread(${JSON.stringify(script)}, {});`;
  const gateway = spawn(process.execPath, ['--input-type=module', '--eval', program]);
  onTestFinished(() => void gateway.kill());
  const [socket] = await once(server, 'connection');
  socket.on('error', () => {}).resume();
  gateway.kill('SIGKILL');
  await expect.poll(() => socket.closed).toBe(true);
});
