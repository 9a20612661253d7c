import { expect, test } from 'vitest';
import { createGateway } from '../../gateway/index.js';
import { builtin, hostedWith, serverWith, signedIn } from './rest.js';

const putPolicy = (admin, org, policy) => admin.send('PUT', `/api/admin/orgs/${org}/policy`, policy);

test('tools that the policy forces are locked with its reason, whatever the user chooses', async () => {
  const git = await serverWith(['log', 'delete_branch', 'delete_repo']);
  const tools = [
    { group: 'mcp:git', tools: ['delete_*'], enabled: false, reason: 'Ask the platform team.', exceptRoles: ['ops'] },
    { tools: ['audit'], enabled: true },
  ];
  const gateway = await hostedWith({
    mcpServers: { git: { url: git.url } },
    tools: [builtin('audit')],
    policy: { tools },
  });
  const ada = await signedIn(gateway, 'ada');
  expect((await ada.catalog()).tools.map(({ enabled, locked }) => [enabled, locked])).toEqual([
    [true, 'Your administrator keeps this tool on.'],
    [true, undefined],
    [false, 'Ask the platform team.'],
    [false, 'Ask the platform team.'],
  ]);
  expect((await ada.set({ git__delete_repo: true })).status).toBe(409);
  expect((await ada.set({ audit: false })).status).toBe(409);

  const choices = [
    { group: 'mcp:git', tool: 'delete_repo', enabled: true },
    { group: 'builtin:other', tool: '*', enabled: false },
  ];
  await ada.send('PUT', '/api/choices', { choices });
  expect(await (await ada.mcp()).names()).toEqual(['audit', 'git__log']);
  expect((await ada.call('git__delete_repo')).body.detail).toContain('Ask the platform team.');
  expect(git.received('tools/call')).toEqual([]);
  expect(await (await signedIn(gateway, 'ada', { roles: ['ops'] })).on()).toHaveLength(4);
});

test('a server is absent in every way for those without its roles', async () => {
  const resources = [{ uri: 'ledger://2030', name: 'Ledger' }];
  const billing = await serverWith(['refund'], { prompts: [{ name: 'dun' }], resources });
  const gateway = await hostedWith({
    mcpServers: { billing: { url: billing.url } },
    policy: { servers: { 'bill*': ['finance'] } },
  });
  const clerk = await (await signedIn(gateway, 'clerk', { roles: ['finance'] })).mcp();
  expect([await clerk.names(), await clerk.names('prompts'), await clerk.list('resources')]).toEqual([
    ['billing__refund'],
    ['billing__dun'],
    resources,
  ]);

  const ada = await signedIn(gateway, 'ada', { roles: ['sales'] });
  const client = await ada.mcp();
  expect(await ada.catalog()).toMatchObject({ groups: [], tools: [] });
  expect((await ada.get('/api/servers')).body.servers).toEqual([]);
  expect([await client.names(), await client.names('prompts'), await client.list('resources')]).toEqual([[], [], []]);
  for (const refused of [
    await ada.call('billing__refund'),
    await ada.get('/api/groups/mcp:billing'),
    await ada.send('POST', '/api/servers/billing/reconnect'),
  ]) {
    expect(refused.status).toBe(404);
  }
  for (const uri of ['ledger://2030', 'toolbay:billing/ledger://2030']) {
    expect((await client.request('resources/read', { uri })).error.code).toBe(-32002);
  }
  expect(billing.received('resources/read')).toEqual([]);
});

test("an org's policy is in force at once for that org alone, after the operator's", async () => {
  const gateway = await hostedWith({
    tools: ['a', 'b'].map((name) => builtin(name)),
    policy: { tools: [{ tools: ['a'], enabled: false }] },
  });
  const boss = await signedIn(gateway, 'boss', { org: 'red', roles: ['admin'] });
  const [red, blue] = [await signedIn(gateway, 'ada', { org: 'red' }), await signedIn(gateway, 'bob', { org: 'blue' })];
  const [events, client] = [await red.stream(), await red.mcp()];
  const policy = { tools: [{ tools: ['a'], enabled: true }, { enabled: false }] };
  expect((await putPolicy(boss, 'red', policy)).status).toBe(200);
  expect([await red.on(), await blue.on()]).toEqual([[], ['b']]);
  await expect.poll(() => events.named('catalog')).toHaveLength(1);
  await expect.poll(() => client.heard.map(({ method }) => method)).toContain('notifications/tools/list_changed');
  expect((await boss.get('/api/admin/orgs/red/policy')).body).toEqual(policy);

  const restarted = await hostedWith({ data: gateway.data, tools: [builtin('b')] });
  expect(await (await signedIn(restarted, 'ada', { org: 'red' })).on()).toEqual([]);
  await boss.send('DELETE', '/api/admin/orgs/red/policy');
  expect(await red.on()).toEqual(['b']);
});

test('users who may not add servers cannot use those that they added before, but can remove them', async () => {
  const { url } = await serverWith(['one']);
  const gateway = await hostedWith({ allowPrivateAddresses: true });
  const [root, ada] = [
    await signedIn(gateway, 'root', { roles: ['admin'] }),
    await signedIn(gateway, 'ada', { org: 'red' }),
  ];
  await ada.send('POST', '/api/servers', { id: 'mine', url });
  expect(await ada.on()).toEqual(['mine__one']);

  await putPolicy(root, 'red', { userServers: ['developer'] });
  expect((await ada.call('mine__one')).status).toBe(404);
  expect((await ada.send('POST', '/api/servers', { id: 'more', url })).status).toBe(403);
  expect(await (await signedIn(gateway, 'ada', { org: 'red', roles: ['developer'] })).on()).toEqual(['mine__one']);
  expect((await ada.send('DELETE', '/api/servers/mine')).status).toBe(204);
});

test('servers that the policy forbids a user to have are not connected to, until it allows them again', async () => {
  const server = await serverWith(['one']);
  const gateway = await hostedWith({ allowPrivateAddresses: true });
  const [root, ada] = [
    await signedIn(gateway, 'root', { roles: ['admin'] }),
    await signedIn(gateway, 'ada', { org: 'red' }),
  ];
  await ada.send('POST', '/api/servers', { id: 'mine', url: server.url });
  await expect.poll(server.listeners).toBe(1);
  await putPolicy(root, 'red', { userServers: false });
  await expect.poll(server.listeners).toBe(0);
  expect((await ada.send('PATCH', '/api/servers/mine', { title: 'Mine' })).status).toBe(403);

  const later = await signedIn(await hostedWith({ data: gateway.data, allowPrivateAddresses: true }), 'ada', {
    org: 'red',
  });
  for (const caller of [ada, later]) {
    const { body } = await caller.send('POST', '/api/servers/mine/reconnect');
    expect(body).toMatchObject({ status: 'error', error: expect.stringContaining('does not let you') });
  }
  expect(server.received('initialize')).toHaveLength(1);
  await putPolicy(root, 'red', {});
  await expect.poll(ada.on).toEqual(['mine__one']);
});

test("an MCP session follows its client's credential, so a lost role ends what it subscribed to", async () => {
  const uri = 'ledger://2030';
  const billing = await serverWith(['refund'], { resources: [{ uri, name: 'Ledger' }] });
  const gateway = await hostedWith({
    mcpServers: { billing: { url: billing.url } },
    policy: { servers: { billing: ['finance'] } },
  });
  const client = await (await signedIn(gateway, 'ada', { roles: ['finance'] })).mcp();
  await client.result('resources/subscribe', { uri });
  const { headers } = await signedIn(gateway, 'ada');
  expect((await client.request('resources/subscribe', { uri }, { headers })).error?.code).toBe(-32002);
  await expect.poll(() => billing.received('resources/unsubscribe')).toHaveLength(1);
});

test('a rule that could match nothing is refused, in the config and through the API', async () => {
  const policy = { tools: [{ group: 'github', enabled: false }] };
  await expect(createGateway({ local: true, policy })).rejects.toThrow(/policy\.tools.*"mcp:github"/);
  await expect(createGateway({ local: true, policy: { tools: [{ tools: ['x'] }] } })).rejects.toThrow(/"enabled"/);
  const root = await signedIn(await hostedWith(), 'root', { roles: ['admin'] });
  expect((await putPolicy(root, 'red', policy)).body.detail).toMatch(/tools\.0\.group/);
});
