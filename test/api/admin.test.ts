import { once } from 'node:events';
import { request } from 'node:http';
import { expect, test } from 'vitest';
import { sandbox } from '../cli/sandbox.js';
import { bearer, builtin, hostedWith, serverWith, signedIn } from './rest.js';

const OFF = { choices: [{ group: 'builtin:other', tool: 'one', enabled: false }] };
const users = (id = '', rest = '') => `/api/admin/users${id && `/${encodeURIComponent(id)}`}${rest}`;

async function company(options = {}) {
  const gateway = await hostedWith({ tools: [builtin('one')], allowPrivateAddresses: true, ...options });
  const as = (user, org, roles = []) => signedIn(gateway, user, { org, roles });
  return { gateway, as, root: await as('root', undefined, ['admin']), boss: await as('boss', 'red', ['admin']) };
}

test('an admin pages through the users of their org, or all of them when they have none', async () => {
  const { as, root, boss } = await company();
  for (const [user, org] of [
    ['ada', 'red'],
    ['bob', 'blue'],
    ['idp|cy/1', 'red'],
  ])
    await (await as(user, org)).catalog();
  const seen = [];
  for (let query = '?limit=2'; query; ) {
    const { body } = await boss.get(users('', query));
    seen.push(body.users.map(({ id }) => id));
    query = body.next && `?limit=2&after=${encodeURIComponent(body.next)}`;
  }
  expect(seen).toEqual([['ada', 'boss'], ['idp|cy/1']]);
  expect((await boss.get(users('idp|cy/1'))).body).toMatchObject({
    org: 'red',
    disabled: false,
    seenAt: expect.any(String),
  });
  expect((await root.get(users())).body.users).toHaveLength(5);
  expect((await root.get(users('', '?org=blue'))).body.users).toMatchObject([{ id: 'bob' }]);
  expect((await boss.get(users('', '?org=blue'))).status).toBe(404);
});

test("an admin sets a user's choices, live or before their first sign-in", async () => {
  const { as, boss } = await company();
  await boss.send('PUT', users('new', '/choices'), OFF);
  expect((await boss.get(users('new'))).body).toEqual({ id: 'new', org: 'red', disabled: false });
  const newcomer = await as('new', 'red');
  expect(await newcomer.on()).toEqual([]);

  const events = await newcomer.stream();
  await boss.send('PATCH', users('new', '/choices'), { choices: [{ ...OFF.choices[0], enabled: true }] });
  await expect.poll(() => events.named('choices')).toMatchObject([{ tools: { one: true } }]);
  expect((await boss.catalog()).revision).toBe(0);
});

test.each(['blue', undefined])(
  'what an admin set up for an id does not hold for a user who turns out to be of the org %s',
  async (org) => {
    const { as, boss } = await company();
    await boss.send('PUT', users('bob', '/choices'), OFF);
    await boss.send('PATCH', users('bob'), { disabled: true });
    expect(await (await as('bob', org)).on()).toEqual(['one']);
    expect((await boss.get(users('bob'))).status).toBe(404);
  },
);

test('disabling a user refuses all of their tokens, and ends their streams and calls', async () => {
  const signals = [];
  const wait = builtin('wait', { handler: (_args, { signal }) => new Promise(() => signals.push(signal)) });
  const { gateway, as, boss } = await company({ tools: [wait] });
  const ada = await as('ada', 'red');
  const editor = bearer(gateway.url, (await ada.send('POST', '/api/tokens')).body.token);
  const [stream, call] = [await ada.stream(), editor.call('wait')];
  await expect.poll(() => signals).toHaveLength(1);

  expect((await boss.send('PATCH', users('ada'), { disabled: true })).body.disabled).toBe(true);
  await Promise.all([stream.ended, call]);
  expect(signals[0].aborted).toBe(true);
  for (const caller of [ada, editor]) {
    expect(await caller.get('/api/tools')).toMatchObject({ status: 403, body: { code: 'user_disabled' } });
  }
  expect((await editor.send('POST', '/mcp', { jsonrpc: '2.0', id: 1, method: 'ping' })).status).toBe(403);
  expect((await boss.send('PATCH', users('boss'), { disabled: true })).status).toBe(409);
  await boss.send('PATCH', users('ada'), { disabled: false });
  expect((await editor.get('/api/tools')).status).toBe(200);
});

test('a user can be exported without secrets, and deleted without a trace', async () => {
  const { url } = await serverWith(['two']);
  const { gateway, as, boss } = await company({ builtins: ['reminders'] });
  const ada = await as('ada', 'red');
  await ada.send('PUT', '/api/choices', { ...OFF, mode: 'agent' });
  await ada.send('POST', '/api/servers', { id: 'mine', url, headers: { 'X-Key': 'her-own-key' } });
  await ada.call('createReminder', { message: 'Water the fern', inMinutes: 60 });
  const { token } = (await ada.send('POST', '/api/tokens', { name: 'editor' })).body;

  const exported = await boss.get(users('ada', '/export'));
  expect(exported.body).toMatchObject({
    ...OFF,
    id: 'ada',
    mode: 'agent',
    servers: [{ id: 'mine', url }],
    tokens: [{ name: 'editor' }],
    reminders: [{ message: 'Water the fern' }],
  });
  expect(exported.text).not.toMatch(/her-own-key|tbay_/);

  const stream = await ada.stream();
  expect((await boss.send('DELETE', users('ada'))).status).toBe(204);
  await stream.ended;
  expect((await boss.get(users('ada'))).status).toBe(404);
  expect((await bearer(gateway.url, token).get('/api/tools')).status).toBe(401);
  expect(await ada.on()).toEqual(['one']);
  const afresh = (await boss.get(users('ada', '/export'))).body;
  expect(afresh).toMatchObject({ choices: [], servers: [], tokens: [], reminders: [], mode: 'chat' });
  expect(afresh.revision).toBeGreaterThan(exported.body.revision);
});

test("an export does not connect the user's servers", async () => {
  const server = await serverWith(['two']);
  const options = { data: sandbox().data };
  const before = await company(options);
  const ada = await before.as('ada', 'red');
  await ada.send('POST', '/api/servers', { id: 'mine', url: `${server.url}?key=her-own-key` });
  expect(await ada.on()).toContain('mine__two');
  await before.gateway.close();

  const { root, boss } = await company(options);
  const connections = server.received('initialize').length;
  const { servers } = (await boss.get(users('ada', '/export'))).body;
  expect(servers).toEqual([
    { id: 'mine', title: 'mine', type: 'http', url: server.url, headerNames: [], disabled: false },
  ]);
  // By the time that a later connection has listed its tools, an earlier one would have arrived.
  await root.send('POST', '/api/servers', { id: 'later', owner: 'all', url: server.url });
  expect(await root.on()).toContain('later__two');
  expect(server.received('initialize')).toHaveLength(connections + 1);
});

test.each(['blue', undefined])("an org's admin has no hold on a guest whose own org is %s", async (org) => {
  const { as, root, boss } = await company();
  await (await as('bob', org)).catalog();
  await boss.send('PUT', '/api/admin/orgs/red/policy', { tools: [{ enabled: false }] });
  // This makes the gateway look at his next sign-in afresh.
  await root.send('PATCH', users('bob'), { disabled: false });
  const guest = await as('bob', 'red');
  expect(await guest.on()).toEqual([]);
  expect((await guest.send('POST', '/api/tokens')).body.detail).toContain('guest in the org "red"');
  for (const refused of [
    await boss.get(users('bob', '/export')),
    await boss.send('PATCH', users('bob'), { disabled: true }),
    await boss.send('PATCH', users('bob'), { org: 'red' }),
    await boss.send('DELETE', users('bob')),
  ]) {
    expect(refused.status).toBe(404);
  }
  expect((await root.get(users('bob'))).body.org).toBe(org);
});

test('only an admin without an org moves a user, whose tokens for the old org then end', async () => {
  const { gateway, as, root, boss } = await company();
  const { token } = (await (await as('bob', 'blue')).send('POST', '/api/tokens')).body;
  expect((await root.send('PATCH', users('bob'), { org: 'red' })).body.org).toBe('red');
  expect((await bearer(gateway.url, token).get('/api/tools')).status).toBe(401);
  expect((await (await as('bob', 'red')).send('POST', '/api/tokens')).status).toBe(201);
  expect((await boss.send('PATCH', users('bob'), { org: 'blue' })).status).toBe(403);
  await root.send('PATCH', users('bob'), { org: null });
  expect((await boss.get(users('bob'))).status).toBe(404);
});

test.each([
  ['/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'one' } }],
  ['/api/tools/one/call', {}],
])('a call to %s is refused if its token or its user is shut out while its body arrives', async (path, body) => {
  const { gateway, as, boss } = await company();
  const ada = await as('ada', 'red');
  const { id, token } = (await ada.send('POST', '/api/tokens')).body;
  async function statusAfter({ headers }, shutOut) {
    const slow = request(gateway.url + path, { method: 'POST', headers: { ...headers, expect: '100-continue' } });
    const answered = once(slow, 'response');
    await once(slow, 'continue');
    await shutOut();
    slow.end(JSON.stringify(body));
    return (await answered)[0].resume().statusCode;
  }
  expect(await statusAfter(bearer(gateway.url, token), () => ada.send('DELETE', `/api/tokens/${id}`))).toBe(401);
  expect(await statusAfter(ada, () => boss.send('PATCH', users('ada'), { disabled: true }))).toBe(403);
});
