import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { sandbox } from '../cli/sandbox.js';
import { AUTH, restOf, tokenFor } from './rest.js';

// Mounting a small disk takes privileges. A limit on the size of files makes the same writes fail, and takes none.
const limitFiles = (pid, bytes) => execFileSync('prlimit', [`--pid=${pid}`, `--fsize=${bytes}:`]);

test('when the disk takes no more, a change gets 503, reading goes on, and what was acknowledged is kept', async () => {
  const box = sandbox();
  box.write('toolbay.json', { auth: AUTH });
  const token = await tokenFor('ada');
  const gateway = await box.serve();
  const ada = restOf(gateway.url, token);
  limitFiles(gateway.child.pid, 400_000);

  const acknowledged = [];
  let answer = await ada.leaveMark('m0');
  while (answer.status === 200) {
    acknowledged.push(`m${acknowledged.length}`);
    answer = await ada.leaveMark(`m${acknowledged.length}`);
  }
  expect(answer).toMatchObject({
    status: 503,
    body: { code: 'unavailable', detail: expect.stringMatching(/disk.* full/) },
  });
  await expect.poll(() => gateway.stderr).toMatch(/disk.* full/);
  expect(acknowledged).not.toEqual([]);
  expect((await ada.marks()).sort()).toEqual(acknowledged.sort());

  limitFiles(gateway.child.pid, 'unlimited');
  expect((await ada.leaveMark('room again')).status).toBe(200);
  gateway.child.kill('SIGKILL');
  await gateway.ended;
  expect(await restOf((await box.serve()).url, token).marks()).toEqual([...acknowledged, 'room again']);
});
