import { expect, test } from 'vitest';
import { RawClient } from '../fidelity/raw-client.js';
import { tool } from '../support/servers/scripted.js';
import { SIGNED_IN, scripted, stage } from './stage.js';
import { entriesOf, startUnsteady, TRANSPORTS } from './unsteady.js';

const nested = (depth) => JSON.parse('['.repeat(depth) + ']'.repeat(depth));
const ping = (params) => ({ jsonrpc: '2.0', id: 1, method: 'ping', params });

test.each([
  ['/mcp', (pad) => ping({ pad })],
  ['/api/tools/a__work/call', (pad) => ({ arguments: { pad } })],
])('%s takes a body of requestBytes, and refuses one byte more', async (path, bodyWith) => {
  const gateway = await stage({ mcpServers: { a: { url: (await scripted()).url } }, limits: { requestBytes: 10_000 } });
  await gateway.ready('a');
  const ofSize = (bytes) => JSON.stringify(bodyWith('x'.repeat(bytes - JSON.stringify(bodyWith('')).length)));
  for (const shape of [(text) => text, (text) => new Blob([text]).stream()]) {
    const send = (bytes) => gateway.send(path, { method: 'POST', body: shape(ofSize(bytes)), duplex: 'half' });
    expect((await send(10_000)).status).toBe(200);
    const refused = await send(10_001);
    expect(refused.status).toBe(413);
    expect((await refused.json()).detail).toContain('limits.requestBytes');
  }
});

test.each(TRANSPORTS)('a result of 32 MiB arrives whole over %s', async (transport) => {
  const gateway = await stage({ mcpServers: entriesOf([await startUnsteady('a', transport)]) });
  await gateway.ready('a');
  expect((await gateway.call('a__text', { length: 2 ** 25 })).text?.length).toBe(2 ** 25);
});

test.each(TRANSPORTS)('over %s, a result that is too large or too deep fails only its own call', async (transport) => {
  const server = await startUnsteady('a', transport);
  const gateway = await stage({ mcpServers: entriesOf([server]), limits: { resultBytes: 200_000 } });
  await gateway.ready('a');
  expect((await gateway.call('a__text', { length: 200_000 })).detail).toContain('limits.resultBytes');
  expect((await gateway.call('a__text', { length: 199_900 })).text?.length).toBe(199_900);
  // The message and its result are two levels.
  expect((await gateway.call('a__nest', { depth: 999 })).detail).toContain('nested more than 1000 levels');
  expect((await gateway.call('a__nest', { depth: 998 })).status).toBe(200);
});

test('a request may nest 1,000 levels, and no more', async () => {
  const gateway = await stage();
  expect((await gateway.post('/mcp', ping({ deep: nested(998) }))).status).toBe(200);
  const refused = await gateway.post('/mcp', ping({ deep: nested(999) }));
  expect([refused.status, (await refused.json()).detail]).toEqual([400, expect.stringContaining('1000 levels')]);
});

test('a server may have 20,000 tools, and of one with more the rest are left out with a warning', async () => {
  const offering = async (length) => {
    const server = await scripted({ tools: Array.from({ length }, (_, index) => tool(`t${index}`)) });
    return { url: server.url };
  };
  const gateway = await stage({ mcpServers: { full: await offering(20_000), over: await offering(20_001) } });
  const servers = async () => (await (await gateway.send('/api/servers')).json()).servers;
  await expect.poll(async () => (await servers()).map(({ tools }) => tools)).toEqual([20_000, 20_000]);
  expect((await servers()).map(({ warnings }) => warnings)).toEqual([
    undefined,
    ['Only the first 20000 tools are used (limits.toolsPerServer).'],
  ]);
  const client = await RawClient.connect(gateway.mcpUrl, { revision: '2026-07-28' });
  expect((await client.call('full__t19999')).content[0].text).toBe('t19999');
  expect((await gateway.call('over__t20000')).status).toBe(404);
});

test('past sessionsPerUser an idle session gives way, and with none idle only that user is refused', async () => {
  const gateway = await stage({ ...SIGNED_IN, limits: { sessionsPerUser: 2 } });
  const ann = await gateway.as('ann');
  const [busy, idle] = [await ann.initialize(), await ann.initialize()];
  await busy.listen();
  expect(await idle.ping()).toBe(200);
  const third = await ann.initialize();
  expect([await busy.ping(), await idle.ping(), await third.ping()]).toEqual([200, 404, 200]);
  await third.listen();
  expect(await ann.initialize()).toMatchObject({
    status: 429,
    body: expect.stringContaining('limits.sessionsPerUser'),
  });
  expect((await (await gateway.as('bob')).initialize()).status).toBe(200);
});

test('past streamsPerUser only that user is refused, until one of their streams closes', async () => {
  const gateway = await stage({ ...SIGNED_IN, limits: { streamsPerUser: 2 } });
  const ann = await gateway.as('ann');
  const open = [await ann.listen('/api/events'), await (await ann.initialize()).listen()];
  expect(open.map(({ status }) => status)).toEqual([200, 200]);
  const refused = await ann.listen('/api/events');
  expect(refused.status).toBe(429);
  await expect.poll(() => refused.text).toContain('limits.streamsPerUser');
  expect((await (await gateway.as('bob')).listen('/api/events')).status).toBe(200);
  open[0].close();
  await expect.poll(async () => (await ann.listen('/api/events')).status).toBe(200);
});

test('past callsInFlight a call is refused before it reaches the server', async () => {
  const server = await startUnsteady('a', 'stdio');
  const gateway = await stage({ mcpServers: entriesOf([server]), limits: { callsInFlight: 2 } });
  await gateway.ready('a');
  const held = [gateway.call('a__hold', { word: 'go' }), gateway.call('a__hold', { word: 'go' })];
  await expect.poll(() => server.noted('call')).toHaveLength(2);
  expect(await gateway.call('a__pid')).toMatchObject({ status: 429, detail: expect.stringContaining('callsInFlight') });
  server.release('go');
  await Promise.all(held);
  expect((await gateway.call('a__pid')).status).toBe(200);
  expect(server.noted('call')).toEqual(['go', 'go', 'pid']);
});
