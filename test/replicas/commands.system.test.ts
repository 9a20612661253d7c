import { existsSync, statSync } from 'node:fs';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { sandbox } from '../cli/sandbox.js';
import { startPostgres } from '../support/postgres.js';
import { startScripted, tool } from '../support/servers/scripted.js';
import { AUTH, restOf } from './rest.js';

const postgres = await startPostgres();
afterAll(() => postgres.close());

/** Makes a process fail if it loads one of these packages. */
function forbidding(box, name) {
  const hook = `const Module = require('node:module'); const { load } = Module.prototype;
    Module.prototype.load = function (file) {
      if (file.includes('/node_modules/${name}/')) throw new Error('Loaded ${name}');
      return load.call(this, file);
    };`;
  return { NODE_OPTIONS: `--require=${box.write(`without-${name}.cjs`, hook)}` };
}

test('an operator moves a running gateway from SQLite to PostgreSQL with backup and restore', async () => {
  const box = sandbox();
  const toolbay = (...args) => box.run([...args, '--data', box.data]);
  const server = await startScripted({ tools: [tool('search')] });
  onTestFinished(() => server.close());
  const settings = { auth: AUTH, allowPrivateAddresses: true };
  box.write('toolbay.json', settings);
  expect((await toolbay('backup', 'copy.gz')).stderr).toContain('no gateway has used it yet');

  expect((await box.run(['token', 'list'], forbidding(box, 'better-sqlite3'))).stderr).toContain('Loaded');
  const first = await box.serve(forbidding(box, 'pg'));
  const token = (await toolbay('token', 'create', '--user', 'ada', '--scope', 'read,switch,manage')).stdout.trim();
  const before = restOf(first.url, token);
  await before.leaveMark('kept');
  const added = await before.send('POST', '/servers', { id: 'mine', url: server.url });
  expect(added.status).toBe(201);
  expect((await toolbay('backup', 'copy.gz')).stdout).toContain('encryption.key');
  expect(statSync(box.path('copy.gz')).mode & 0o077).toBe(0);
  expect((await toolbay('backup', 'copy.gz')).stderr).toContain('add --replace');
  expect((await toolbay('restore', 'copy.gz', '--replace')).stderr).toContain('A gateway is running');
  first.child.kill();
  await first.ended;

  const { database, encryptionKeys } = await postgres.newDatabase();
  box.write('toolbay.json', { ...settings, database, encryptionKeys });
  expect(await toolbay('restore', 'copy.gz')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Add that key'),
  });
  box.write('toolbay.json', {
    ...settings,
    database,
    encryptionKeys: [...encryptionKeys, box.read('data/encryption.key')],
  });
  expect(await toolbay('restore', 'copy.gz')).toMatchObject({ code: 0, stdout: expect.stringContaining('Restored') });
  expect((await toolbay('restore', 'copy.gz')).stderr).toContain('is not empty');

  const after = restOf((await box.serve(forbidding(box, 'better-sqlite3'))).url, token);
  expect(await after.marks()).toEqual(['kept']);
  expect(JSON.stringify((await after.send('GET', '/servers')).body)).toContain(server.url);
  expect(existsSync(box.path('data/gateway.json'))).toBe(false);
  expect((await toolbay('restore', 'copy.gz', '--replace')).stderr).toContain('A gateway is running');

  expect((await toolbay('token', 'revoke', token)).code).toBe(0);
  expect((await after.send('GET', '/choices')).status).toBe(401);
}, 120_000);

test('check shows neither the password of the database nor a key', async () => {
  const box = sandbox();
  const key = 'k'.repeat(40);
  box.write('toolbay.json', {
    database: 'postgres://app:hunter2@db.invalid/app?sslpassword=hunter3',
    encryptionKeys: [key],
  });
  const { stdout } = await box.run(['check', 'toolbay.json']);
  expect(JSON.parse(stdout)).toMatchObject({
    database: 'postgres://app:***@db.invalid/app?sslpassword=***',
    encryptionKeys: ['***'],
  });
});
