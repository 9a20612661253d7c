import { expect, test, vi } from 'vitest';
import { temporaryFolders } from '../../gateway/store/test-support/folders.js';
import { builtin, gatewayWith, hostedWith, rest, signedIn } from '../api/rest.js';
import { startGateway } from '../support/gateway.js';

const newFolder = temporaryFolders();
const source = (id, more = {}) => ({ id, tools: [builtin('read'), builtin('write')], ...more });
const wiki = (...sources) => ({ kind: 'wiki', list: () => sources });
const names = async (client) => (await client.result('tools/list')).tools.map(({ name }) => name);

/** A provider whose `changed` the test can call. */
function watched(members) {
  const provider = { kind: 'wiki', watch: (changed) => Object.assign(provider, { changed }), ...members };
  return provider;
}

test('a new kind of source is listed, switched, called and recorded as a server is', async () => {
  const sources = [
    wiki(source('docs', { title: 'Docs' }), source('old', { default: 'off' }), {
      id: 'down',
      tools: [],
      error: 'No route.',
    }),
  ];
  const api = rest((await gatewayWith({ sources })).url);
  expect((await api.catalog()).groups).toEqual([
    { id: 'wiki:docs', source: 'wiki', title: 'Docs', status: 'ready' },
    { id: 'wiki:old', source: 'wiki', title: 'old', status: 'ready' },
    { id: 'wiki:down', source: 'wiki', title: 'down', status: 'error', error: 'No route.' },
  ]);
  const client = await api.mcp();
  expect(await names(client)).toEqual(['docs__read', 'docs__write']);
  await api.set({ docs__write: false });
  await api.setGroup('wiki:old', { enabled: true });
  await api.send('PUT', '/api/mode', { mode: 'agent' });
  expect(await names(client)).toEqual(['docs__read', 'old__read', 'old__write']);
  expect((await client.call('docs__read')).content[0].text).toBe('read');
  expect((await api.call('docs__write')).body.code).toBe('tool_disabled');
  expect((await api.get('/api/activity')).body.calls.map(({ outcome }) => outcome).sort()).toEqual(['ok', 'refused']);
  expect((await api.get('/api/search?query=docs+read')).body.tools[0].name).toBe('docs__read');
});

test("the policy governs a kind that it has not heard of, also in a user's own sources", async () => {
  const gateway = await hostedWith({
    sources: [{ ...wiki(source('payroll'), source('docs')), listForUser: () => [source('payslips')] }],
    policy: {
      servers: { 'pay*': ['finance'] },
      tools: [{ group: 'wiki:docs', tools: ['write'], enabled: false }],
      ask: [{ group: 'wiki:payroll' }],
    },
    sharedProfiles: { Docs: { groups: { 'wiki:docs': true } } },
  });
  const guest = await signedIn(gateway, 'bob');
  expect(await guest.on()).toEqual(['docs__read']);
  expect((await guest.call('payroll__read')).status).toBe(404);
  expect((await guest.get('/api/ask')).text).not.toContain('payroll');
  const ada = await signedIn(gateway, 'ada', { roles: ['finance'] });
  expect((await ada.catalog()).groups.map(({ id, ask }) => [id, ask])).toEqual([
    ['wiki:payroll', 'policy'],
    ['wiki:docs', undefined],
    ['wiki:payslips', undefined],
  ]);
  expect(await ada.on('?profile=Docs')).toEqual(['docs__read']);
});

test('a mistyped kind is refused wherever a group is named, and an added one is not', async () => {
  const policy = { tools: [{ group: 'wika:docs', enabled: false }] };
  await expect(startGateway({ sources: [wiki()], policy })).rejects.toThrow('builtin:, mcp:, webmcp: or wiki:');
  const admin = await signedIn(await hostedWith({ sources: [wiki()] }), 'root', { roles: ['admin'] });
  const statusesFor = (group) =>
    Promise.all(
      [
        ['PUT', '/api/admin/orgs/acme/policy', { tools: [{ group, enabled: false }] }],
        ['PUT', '/api/admin/orgs/acme/policy', { ask: [{ group }] }],
        ['PUT', '/api/admin/orgs/acme/profiles', { Docs: { groups: { [group]: true } } }],
        ['PUT', '/api/choices', { choices: [{ group, tool: '*', enabled: false }] }],
        ['PATCH', '/api/ask', { group, ask: true }],
        ['PATCH', `/api/groups/${group}`, { tools: { read: false } }],
      ].map(async (request) => (await admin.send(...request)).status),
    );
  expect(await statusesFor('wika:docs')).toEqual([400, 400, 400, 400, 400, 404]);
  expect(await statusesFor('wiki:docs')).toEqual([200, 200, 200, 200, 200, 200]);
});

test("a user's own sources reach that user alone, who is told when they change", async () => {
  const notebooks = { ada: ['diary'], bob: [] };
  const provider = watched({ listForUser: async (user) => notebooks[user].map((id) => source(id)) });
  const gateway = await hostedWith({ sources: [provider] });
  const [ada, bob] = [await signedIn(gateway, 'ada'), await signedIn(gateway, 'bob')];
  expect([await ada.on(), await bob.on()]).toEqual([['diary__read', 'diary__write'], []]);
  expect((await bob.call('diary__read')).status).toBe(404);

  const [events, client] = [await bob.stream(), await bob.mcp()];
  notebooks.bob.push('plans');
  provider.changed('bob');
  await expect.poll(() => events.named('catalog')).toHaveLength(1);
  await expect.poll(() => client.heard).toMatchObject([{ method: 'notifications/tools/list_changed' }]);
  expect([await ada.on(), await names(client)]).toEqual([
    ['diary__read', 'diary__write'],
    ['plans__read', 'plans__write'],
  ]);
});

test('after a failed list the last one stays, until the provider is asked again by itself', async () => {
  const answer = vi.fn();
  const list = vi
    .fn()
    .mockReturnValueOnce([source('a')])
    .mockRejectedValueOnce(new Error('The wiki is down.'));
  list.mockImplementation(() => new Promise((resolve) => answer.mockImplementation(resolve)));
  const provider = watched({ list, close: vi.fn() });
  const gateway = await startGateway({ sources: [provider] });
  const api = rest(gateway.url);
  provider.changed();
  await expect.poll(() => list).toHaveBeenCalledTimes(3);
  expect(gateway.logs).toMatchObject([{ level: 'error', kind: 'wiki', error: 'The wiki is down.' }]);
  expect(await api.on()).toEqual(['a__read', 'a__write']);
  answer([]);
  await expect.poll(() => api.on()).toEqual([]);
  await gateway.close();
  expect(provider.close).toHaveBeenCalledOnce();
});

test('a user whose own list never comes still gets their other tools', async () => {
  const sources = [{ ...wiki(source('a')), listForUser: () => new Promise(() => {}) }];
  const gateway = await gatewayWith({ sources, limits: { firstListWaitMs: 20 } });
  expect(await rest(gateway.url).on()).toEqual(['a__read', 'a__write']);
});

test('a list that hangs is given up on, and an event passed to changed() counts as a change for everyone', async () => {
  const list = vi
    .fn(() => [])
    .mockReturnValueOnce([source('a')])
    .mockReturnValueOnce(new Promise(() => {}));
  const provider = watched({ list });
  const gateway = await gatewayWith({ sources: [provider], limits: { connectTimeoutMs: 50 } });
  provider.changed({ type: 'change' });
  await expect.poll(() => rest(gateway.url).on()).toEqual([]);
  expect(gateway.logs[0].error).toBe('list() of the provider "wiki" took over 50 ms.');
});

test.each([
  ['throws', () => Promise.reject(new Error('No.'))],
  ['hangs', () => new Promise(() => {})],
])('when close() of a provider %s, the gateway still closes and records its last call', async (_, close) => {
  const data = await newFolder();
  const first = await startGateway({
    ...data,
    sources: [{ ...wiki(source('a')), close }],
    limits: { connectTimeoutMs: 50 },
  });
  await rest(first.url).call('a__read');
  await first.close();
  expect(first.logs).toMatchObject([{ message: 'A provider failed to close' }]);
  expect((await rest((await gatewayWith(data)).url).get('/api/activity')).body.calls).toHaveLength(1);
});

test.each([
  [[{ ...wiki(), watch: () => Promise.reject(new Error('No database.')) }], 'No database.'],
  [wiki(), 'sources must be a list'],
  [[{ kind: 'My Wiki', list() {} }], 'sources[0].kind must be'],
  [[{ kind: 'mcp', list() {} }], 'the kind "mcp" is taken'],
  [[wiki(), wiki()], 'the kind "wiki" is taken'],
  [[{ kind: 'wiki' }], 'needs a function list()'],
  [[{ kind: 'wiki', list() {} }], 'must give a list'],
  [[wiki(source('a/b'))], 'needs an id'],
  [[wiki(source('a'), source('a'))], 'two sources with the id "a"'],
  [[wiki(source('a', { tools: [{ name: 'read' }] }))], 'tools from createTool'],
  [[wiki(source('a', { tools: [builtin('x'), builtin('x')] }))], 'two tools called "x"'],
  [[wiki(source('a', { default: false }))], 'neither "on" nor "off"'],
])('a mistake in a provider is named at the start (%#)', async (sources, message) => {
  await expect(startGateway({ sources })).rejects.toThrow(message);
});
