import { afterAll, expect, test } from 'vitest';
import { builtin, hostedWith, signedIn } from '../api/rest.js';
import { startPostgres } from '../support/postgres.js';
import { runOnPostgres } from './plain-sql.js';
import { describeRecord } from './record-suite.js';

const postgres = await startPostgres();
afterAll(() => postgres.close());

describeRecord(() => postgres.newDatabase(), runOnPostgres);

test('a call on one replica is read, heard of and erased on the other', async () => {
  const options = { ...(await postgres.newDatabase()), tools: [builtin('echo')], record: { arguments: true } };
  const [a, b] = await Promise.all([hostedWith(options), hostedWith(options)]);
  const [onA, onB] = await Promise.all([signedIn(a, 'ada'), signedIn(b, 'ada')]);
  const root = await signedIn(b, 'root', { roles: ['admin'] });
  await onA.call('echo', { say: 'one' });
  expect((await onB.get('/api/activity')).body.calls).toMatchObject([{ tool: 'echo', arguments: '{"say":"one"}' }]);

  // By now the first replica has been told that nobody watches.
  await onA.call('echo');
  await onB.get('/api/activity');
  const stream = await onB.stream('/api/activity/events');
  await onA.call('echo');
  await expect.poll(() => stream.named('recorded').length, { timeout: 20_000 }).toBeGreaterThan(0);

  await onA.call('echo');
  expect((await root.send('DELETE', '/api/admin/users/ada')).status).toBe(204);
  expect((await root.get('/api/activity')).body.calls).toEqual([]);
});
