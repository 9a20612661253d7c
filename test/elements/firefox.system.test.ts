import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';

test('the element tests pass in Firefox', { timeout: 900_000 }, async () => {
  const args = ['node_modules/@web/test-runner/dist/bin.js', '--config', 'test/elements/firefox.config.mjs'];
  const run = await promisify(execFile)(process.execPath, args, { maxBuffer: 2 ** 26 }).catch((failure) => failure);
  expect(run.code, run.stdout + run.stderr).toBeUndefined();
  expect(run.stdout).toMatch(/Firefox: .* [1-9]\d* passed, 0 failed/);
});
