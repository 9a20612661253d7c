import { afterAll, expect, onTestFinished, test } from 'vitest';
import { startGateway } from '../support/gateway.js';
import { query, startPostgres } from '../support/postgres.js';
import { startScripted, tool } from '../support/servers/scripted.js';
import { startProxy } from './proxy.js';
import { AUTH, restOf, tokenFor, UNLIMITED } from './rest.js';

const postgres = await startPostgres();
afterAll(() => postgres.close());

/** Two replicas. The second reaches the database through a proxy. */
async function startPair(more = {}, script = { tools: [tool('search')] }) {
  const server = await startScripted(script);
  const shared = await postgres.newDatabase();
  const proxy = await startProxy(shared.database);
  const options = {
    ...shared,
    auth: AUTH,
    limits: UNLIMITED,
    allowPrivateAddresses: true,
    mcpServers: { docs: { url: server.url } },
    ...more,
  };
  const gateways = await Promise.all([startGateway(options), startGateway({ ...options, database: proxy.url })]);
  onTestFinished(async () => {
    await Promise.all(gateways.map((gateway) => gateway.close()));
    await server.close();
  });
  const token = await tokenFor('ada');
  const [a, b] = gateways.map(({ url }) => restOf(url, token));
  for (const each of [a, b]) expect((await each.call('docs__search')).status).toBe(200);
  return { a, b, gateways, proxy, server, database: shared.database };
}

test('what one replica has acknowledged holds on the other at the very next request', async () => {
  const { a, b, gateways, server } = await startPair();
  for (let round = 0; round < 10; round++) {
    expect((await a.setTool('docs__search', false)).status).toBe(200);
    expect((await b.call('docs__search')).body.code).toBe('tool_disabled');
    expect((await b.setTool('docs__search', true)).status).toBe(200);
    expect((await a.call('docs__search')).status).toBe(200);
  }

  await a.send('POST', '/servers', { id: 'mine', url: server.url });
  expect((await b.call('mine__search')).status).toBe(200);
  await b.send('DELETE', '/servers/mine');
  expect((await a.call('mine__search')).status).toBe(404);

  const { body: made } = await a.send('POST', '/tokens', {});
  const script = restOf(gateways[1].url, made.token);
  expect((await script.call('docs__search')).status).toBe(200);
  await a.send('DELETE', `/tokens/${made.id}`);
  expect((await script.call('docs__search')).status).toBe(401);
});

test("a replica waits for a new server's first list, also when another replica began to wait before it", async () => {
  const { gateways, database } = await startPair();
  const waiting = [];
  const slow = await startScripted({ on: { 'tools/list': () => new Promise((answer) => waiting.push(answer)) } });
  onTestFinished(() => slow.close());
  const token = await tokenFor('bob');
  const [a, b] = gateways.map(({ url }) => restOf(url, token));
  await a.send('POST', '/servers', { id: 'slow', url: slow.url });
  await expect.poll(() => query(database, `SELECT 1 FROM toolbay.listings WHERE key LIKE '%slow%'`)).toHaveLength(1);
  const calling = b.call('slow__search');
  await expect.poll(() => waiting).toHaveLength(2);
  for (const answer of waiting) answer({ tools: [tool('search')] });
  expect((await calling).status).toBe(200);
});

test('a changed tool is held on every replica, and accepting it on one frees it on the other', async () => {
  const script = { tools: [tool('search', { description: 'Before' })] };
  const { a, b, server } = await startPair({ onToolChange: 'hold' }, script);
  script.tools = [tool('search', { description: 'After' })];
  for (const each of [a, b]) {
    await expect
      .poll(async () => {
        server.broadcast({ method: 'notifications/tools/list_changed' });
        return (await each.call('docs__search')).body.code;
      })
      .toBe('tool_disabled');
  }
  const { known, present } = (await b.send('GET', '/tools/docs__search/change')).body;
  expect([known.description, present.description]).toEqual(['Before', 'After']);
  await a.send('POST', '/changes/accept', { tools: { docs__search: present.fingerprint } });
  expect((await b.call('docs__search')).status).toBe(200);
});

test('a call with a personal token needs no query', async () => {
  const { a, gateways, database } = await startPair();
  const script = restOf(gateways[0].url, (await a.send('POST', '/tokens', {})).body.token);
  await script.call('docs__search');
  for (const table of ['tokens', 'choices', 'revisions'])
    await query(database, `ALTER TABLE toolbay.${table} RENAME TO gone_${table}`);
  expect((await script.call('docs__search')).status).toBe(200);
});

test('a replica that lost its listener does not allow a tool that was switched off meanwhile, and catches up', async () => {
  const { a, b, proxy, server } = await startPair();
  const callsBefore = server.received('tools/call').length;
  proxy.silenceListeners();
  expect((await a.setTool('docs__search', false)).status).toBe(200);
  expect(await b.call('docs__search')).toMatchObject({ status: 503, body: { code: 'unavailable' } });
  expect((await b.send('GET', '/health/ready')).status).toBe(503);
  await a.send('POST', '/servers', { id: 'mine', url: server.url });

  proxy.heal();
  await expect.poll(async () => (await b.call('docs__search')).body.code).toBe('tool_disabled');
  expect(server.received('tools/call')).toHaveLength(callsBefore);
  expect((await b.call('mine__search')).status).toBe(200);
});

test('a change whose replica died before it could tell of it reaches the others too', async () => {
  const { a, database } = await startPair();
  await a.leaveMark('first');
  // What such a replica leaves behind: the change, and a lease that runs out.
  await query(
    database,
    `INSERT INTO toolbay.choices VALUES ('ada', '', 'mcp:docs', 'search', false);
     UPDATE toolbay.revisions SET revision = revision + 1;
     INSERT INTO toolbay.replicas VALUES ('dead', '[]', 0)`,
  );
  await expect.poll(async () => (await a.call('docs__search')).body.code).toBe('tool_disabled');
});

test('a stopped database gives 503 and no false success, and the replicas recover by themselves', async () => {
  const { a, b, gateways, server } = await startPair();
  await a.leaveMark('before');
  const callsBefore = server.received('tools/call').length;
  await postgres.stop();
  try {
    const refused = await a.leaveMark('during');
    expect(refused).toMatchObject({
      status: 503,
      body: { code: 'unavailable', detail: expect.stringContaining('database') },
    });
    expect(refused.headers.get('retry-after')).toBe('1');
    await expect.poll(() => JSON.stringify(gateways[1].logs)).toContain('Lost the database');
    expect((await b.call('docs__search')).status).toBe(503);
    expect(server.received('tools/call')).toHaveLength(callsBefore);
    expect((await b.send('GET', '/health')).status).toBe(200);
  } finally {
    await postgres.start();
  }
  await expect.poll(async () => (await a.leaveMark('later')).status).toBe(200);
  await expect.poll(() => b.marks()).toEqual(['before', 'later']);
});
