import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client as ModernClient, StreamableHTTPClientTransport as ModernTransport } from '@modelcontextprotocol/client';
import { Client as LegacyClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as LegacyTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import Sqlite from 'better-sqlite3';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { createClient } from '../../elements/client/index.js';
import { bearer, builtin, gatewayWith, hostedWith, rest, signedIn } from '../api/rest.js';
import { SECRET, startGateway } from '../support/gateway.js';

let waiting = 0;
const tools = [
  builtin('echo'),
  builtin('other'),
  builtin('broken', { handler: () => Promise.reject(new Error('It broke.')) }),
  builtin('endless', {
    handler: (_args, { signal }) => {
      waiting++;
      return new Promise((resolve) => signal.addEventListener('abort', () => resolve(`${--waiting}`)));
    },
  }),
];
const gateway = await startGateway({
  auth: { secret: SECRET },
  tools,
  limits: { callsInFlight: 1, callsPerSecond: 9999 },
});
afterAll(gateway.close);

const callsOf = async (reader, query = '') => (await reader.get(`/api/activity${query}`)).body.calls;
const column = async (reader, field, query?) => (await callsOf(reader, query)).map((call) => call[field]);

function folder() {
  const data = mkdtempSync(join(tmpdir(), 'toolbay-'));
  onTestFinished(() => rmSync(data, { recursive: true, force: true }));
  return data;
}

test('a call is in the record as soon as it is answered, and a refused one with its cause', async () => {
  const ada = await signedIn(gateway, 'ada', { org: 'acme' });
  await ada.set({ other: false });
  const startedAt = Date.now();
  for (const name of ['echo', 'broken', 'other', 'missing']) await ada.call(name, { password: 'hunter2' });
  await ada.send('POST', '/api/tools/other/call', {}, { accept: 'text/event-stream' });
  const running = await ada.stream('/api/tools/endless/call', { method: 'POST' });
  await expect.poll(() => waiting).toBe(1);
  expect((await ada.call('echo')).status).toBe(429);
  running.close();
  await expect.poll(() => column(ada, 'tool')).toContain('endless');

  const calls = await callsOf(ada);
  expect(calls.map(({ tool, outcome, cause = '' }) => `${tool} ${outcome} ${cause}`.trim()).sort()).toEqual([
    'broken failed tool_error',
    'echo ok',
    'echo refused too_many_requests',
    'endless cancelled',
    'missing refused not_found',
    'other refused tool_disabled',
    'other refused tool_disabled',
  ]);
  for (const call of calls) {
    expect(call).toMatchObject({ user: 'ada', org: 'acme', client: 'REST' });
    expect(call).not.toHaveProperty('arguments');
    expect(Date.parse(call.at) - call.durationMs).toBeGreaterThanOrEqual(startedAt);
  }
  const { totals, steps, reach } = (await ada.get('/api/activity/counts')).body;
  expect({ totals, reach }).toEqual({ totals: { ok: 1, failed: 1, refused: 4, cancelled: 1 }, reach: 'own' });
  expect(steps.reduce((sum, { refused }) => sum + refused, 0)).toBe(4);
});

test('the record names MCP clients of both kinds, and else the personal token', async () => {
  const bea = await signedIn(gateway, 'bea');
  const { token, id } = (await bea.send('POST', '/api/tokens', { name: 'Nightly script' })).body;
  const [url, options] = [new URL(gateway.mcpUrl), { requestInit: { headers: { authorization: `Bearer ${token}` } } }];
  const legacy = new LegacyClient({ name: 'Old editor', version: '1' });
  await legacy.connect(new LegacyTransport(url, options));
  const modern = new ModernClient({ name: 'New editor', version: '1' }, { versionNegotiation: { mode: 'auto' } });
  await modern.connect(new ModernTransport(url, options));
  expect(modern.getNegotiatedProtocolVersion()).toBe('2026-07-28');
  for (const client of [legacy, modern]) {
    await client.callTool({ name: 'echo' });
    await client.close();
  }
  await bearer(gateway.url, token).call('echo');
  expect((await column(bea, 'client')).sort()).toEqual(['New editor', 'Nightly script', 'Old editor']);
  expect(await column(bea, 'token')).toEqual([id, id, id]);
});

test('a huge or unprintable name is cut to one line, and no export makes it a formula', async () => {
  const cy = await signedIn(gateway, 'cy');
  const client = new LegacyClient({ name: `=cmd()\n\u202e\ud800${'x'.repeat(9000)}`, version: '1' });
  await client.connect(new LegacyTransport(new URL(gateway.mcpUrl), { requestInit: { headers: cy.headers } }));
  await expect(client.callTool({ name: `@a\n\0${'y'.repeat(99_000)}` })).rejects.toThrow();
  await client.close();
  const [call] = await callsOf(cy);
  expect(call).toMatchObject({ client: `=cmd()���${'x'.repeat(70)}…`, tool: `@a��${'y'.repeat(123)}…` });

  const typed = createClient({ gateway: gateway.url, headers: cy.headers });
  expect(JSON.parse(await (await typed.exportActivity('jsonl')).text())).toEqual(call);
  expect((await (await typed.exportActivity('csv')).text()).split('\r\n')).toEqual([
    'at,user,org,client,token,tool,outcome,cause,durationMs,arguments,id',
    `${call.at},cy,,'${call.client},,'${call.tool},refused,not_found,${call.durationMs},,${call.id}`,
    '',
  ]);
});

test('users read and hear of their own calls, an admin of their org’s, and one without an org of all', async () => {
  const own = await hostedWith({ tools });
  const [ann, bob, admin, root] = await Promise.all([
    signedIn(own, 'ann', { org: 'acme' }),
    signedIn(own, 'bob', { org: 'rival' }),
    signedIn(own, 'boss', { org: 'acme', roles: ['admin'] }),
    signedIn(own, 'root', { roles: ['admin'] }),
  ]);
  const streams = await Promise.all([ann, bob, admin, root].map((each) => each.stream('/api/activity/events')));
  const heard = () => streams.map((stream) => stream.named('recorded').length);
  await ann.call('echo');
  await expect.poll(heard, { timeout: 20_000 }).toEqual([1, 0, 1, 1]);
  await bob.call('echo');
  expect((await column(root, 'user')).sort()).toEqual(['ann', 'bob']);
  await expect.poll(heard).toEqual([1, 1, 1, 2]);

  expect(await column(bob, 'user')).toEqual(['bob']);
  expect(await column(admin, 'user')).toEqual(['ann']);
  expect(await column(admin, 'user', '?user=bob')).toEqual([]);
  expect(await column(root, 'user', '?user=bob')).toEqual(['bob']);
  expect((await admin.get('/api/activity/counts')).body).toMatchObject({ totals: { ok: 1 }, reach: 'org' });
  expect((await admin.get('/api/activity/export')).text).not.toContain('bob');
  for (const path of ['', '/counts', '/export'])
    expect((await bob.get(`/api/activity${path}?user=ann`)).status).toBe(403);
  expect((await root.get('/api/admin/users/bob/export')).body.activity.calls).toEqual(await callsOf(bob));
});

test('a token that is bound to a profile reads nothing of the record', async () => {
  const fay = await signedIn(gateway, 'fay');
  await fay.send('POST', '/api/profiles', { name: 'work' });
  const bound = bearer(gateway.url, (await fay.send('POST', '/api/tokens', { profile: 'work' })).body.token);
  expect((await bound.call('echo')).status).toBe(200);
  for (const path of ['', '/counts', '/export', '/events'])
    expect((await bound.get(`/api/activity${path}`)).status).toBe(403);
  expect(await column(fay, 'tool')).toEqual(['echo']);
});

test.each(['limit=0', 'limit=1001', 'before=x', 'since=yesterday', 'outcome=lost', 'tool=%00', 'user='])(
  '?%s is refused with its name',
  async (query) => {
    const { status, body } = await (await signedIn(gateway, 'dee')).get(`/api/activity?${query}`);
    expect([status, body.detail.split(':')[0]]).toEqual([400, query.split('=')[0]]);
  },
);

test('an erased user’s calls go, those that were waiting to be written or still running too', async () => {
  const [eve, root] = [await signedIn(gateway, 'eve'), await signedIn(gateway, 'root', { roles: ['admin'] })];
  await eve.call('echo');
  expect(await column(root, 'tool', '?user=eve')).toEqual(['echo']);
  await eve.call('echo');
  const running = eve.call('endless');
  await expect.poll(() => waiting).toBe(1);
  expect((await root.send('DELETE', '/api/admin/users/eve')).status).toBe(204);
  await running;
  expect(await callsOf(root, '?user=eve')).toEqual([]);
  await eve.call('other');
  expect(await column(root, 'tool', '?user=eve')).toEqual(['other']);
});

test('arguments are cut and encrypted, are written at shutdown, and outlive a change of keys', async () => {
  const [data, oldKey, newKey] = [folder(), 'a'.repeat(32), 'b'.repeat(32)];
  const first = await startGateway({ data, tools, record: { arguments: true }, encryptionKeys: [oldKey] });
  await rest(first.url).send(
    'POST',
    '/api/tools/echo/call',
    '{"arguments":{"say":"hunter2","n":12345678901234567890}}',
  );
  await rest(first.url).call('other', { long: 'z'.repeat(9000) });
  await first.close();
  for (const file of readdirSync(data)) expect(readFileSync(join(data, file), 'latin1')).not.toContain('hunter2');
  await (await startGateway({ data, encryptionKeys: [newKey, oldKey] })).close();

  const reader = rest((await gatewayWith({ data, tools, record: false, encryptionKeys: [newKey] })).url);
  await reader.call('echo');
  expect((await column(reader, 'arguments')).sort()).toEqual([
    `${'{"long":"'.padEnd(3999, 'z')}…`,
    '{"say":"hunter2","n":12345678901234567890}',
  ]);
  expect((await reader.get('/api/activity/counts')).body.recording).toBe(false);
});

test('after an encryption key is lost and the vault emptied, the record is still read, without those arguments', async () => {
  const options = { data: folder(), tools, record: { arguments: true } };
  const first = await startGateway({ ...options, encryptionKeys: ['a'.repeat(32)] });
  await rest(first.url).call('echo', { say: 'before' });
  await first.close();
  new Sqlite(join(options.data, 'toolbay.db')).exec('DELETE FROM vault').close();

  const reader = rest((await gatewayWith({ ...options, encryptionKeys: ['b'.repeat(32)] })).url);
  await reader.call('other', { say: 'after' });
  expect(await column(reader, 'arguments')).toEqual(['{"say":"after"}', undefined]);
});
