import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';

test("a server in the suite's process that names no host listens only on loopback", async () => {
  const preload = new URL('./preload.mjs', import.meta.url).href;
  const code = `const server = require('http').createServer().listen(0, () => {
    console.log(server.address().address);
    server.close();
  });`;
  const { stdout } = await promisify(execFile)(process.execPath, ['--import', preload, '--eval', code]);
  expect(stdout).toBe('127.0.0.1\n');
});
