import { randomUUID } from 'node:crypto';
import fc from 'fast-check';
import { SignJWT } from 'jose';
import { afterAll, describe, expect, test } from 'vitest';
import { createClient } from '../../elements/client/index.js';
import { createGateway, signToken } from '../../gateway/index.js';
import { bearer, builtin, EVERY_SCOPE } from '../api/rest.js';
import { SECRET, startGateway } from '../support/gateway.js';
import { startScripted, tool } from '../support/servers/scripted.js';
import { mcpClient, pinned, REVISIONS } from './stage.js';

const ran = { 'tools/call': ({ name }) => ({ content: [{ type: 'text', text: name }] }) };
const docs = await startScripted({ tools: [tool('read'), tool('write')], prompts: [{ name: 'sum' }], on: ran });
const code = await startScripted({ tools: [tool('run')], on: ran });
const gateway = await startGateway({
  auth: { secret: SECRET },
  authenticate: ({ headers }) =>
    headers.has('x-user') ? { user: headers.get('x-user'), profile: headers.get('x-profile') } : null,
  allowPrivateAddresses: true,
  mcpServers: { code: { url: code.url }, docs: { url: docs.url } },
  tools: [builtin('plan', { modes: ['agent'] }), builtin('vault', { gate: () => 'Needs a key.' })],
  policy: { tools: [{ tools: ['write'], enabled: false, roles: ['intern'] }] },
  sharedProfiles: {
    Reading: { description: 'Changes nothing', groups: { 'mcp:docs': ['read'] } },
    Everything: { groups: { 'mcp:docs': true, 'builtin:other': true } },
    Planning: { mode: 'agent' },
  },
  limits: { firstListWaitMs: 30_000, profilesPerUser: 80, profileChoicesPerUser: 100 },
});
afterAll(() => Promise.all([gateway.close(), docs.close(), code.close()]));

const ALL = ['code__run', 'docs__read', 'docs__write'];
const DOCS = ['docs__read', 'docs__write'];

async function signIn(claims = {}) {
  const { user = randomUUID() } = claims;
  const token = await signToken({ secret: SECRET, scopes: EVERY_SCOPE, ...claims, user });
  const client = (profile?) => createClient({ gateway: gateway.url, token, profile });
  const api = bearer(gateway.url, token);
  await api.catalog();
  return { ...api, user, token, client, own: client() };
}

/** A user whose profile "Docs" has the docs only, and "Code" the code only. Neither is active. */
async function withTwoProfiles(claims = {}) {
  const ada = await signIn(claims);
  for (const [name, off] of Object.entries({ Docs: 'mcp:code', Code: 'mcp:docs' })) {
    await ada.client(name).saveProfile(name);
    await ada.client(name).setGroup(off, false);
  }
  return ada;
}

const refusal = (promise) => promise.then(() => 'allowed').catch(({ code }) => code);

describe.each([...REVISIONS, '2024-11-05'])('MCP clients of %s', (revision) => {
  test('get different lists at once, and only those whose list changed are told', async () => {
    const ada = await withTwoProfiles();
    const clients = await Promise.all(
      ['Docs', 'Code', undefined].map((name) => mcpClient(gateway, revision, ada.token, name)),
    );
    const [onDocs, onCode, follower] = clients;
    expect(await Promise.all(clients.map(({ names }) => names()))).toEqual([DOCS, ['code__run'], ALL]);
    expect(await onDocs.call('docs__read', 'a')).toBe('read');
    await expect(onCode.call('docs__read', 'a')).rejects.toThrow(/switched off/);

    await ada.client('Docs').setTools({ docs__write: false });
    await ada.own.activateProfile('Code');
    expect(await follower.names()).toEqual(['code__run']);
    // None of these moves a switch for anyone.
    await ada.client('Code').setTools({ code__run: true });
    await ada.own.saveProfile('Same', { activate: true });
    await ada.own.renameProfile('Same', 'Alike');
    // A stream keeps its order, so whoever has heard of this has heard of all that came before.
    await ada.client('Docs').setGroup('mcp:docs', false);
    for (const name of ['Code', 'Alike']) await ada.client(name).setGroup('mcp:docs', true);
    await expect.poll(() => clients.map(({ told }) => told('prompts'))).toEqual([1, 1, 2]);
    expect(clients.map(({ told }) => told())).toEqual([2, 1, 2]);
  });

  test('are told why an unknown or deleted profile gives them nothing', async () => {
    const ada = await withTwoProfiles();
    // The oldest transport opens with an EventSource, which shows only a status.
    const reason = revision === '2024-11-05' ? /404/ : /There is no profile \\?"Typo/;
    await expect(mcpClient(gateway, revision, ada.token, 'Typo')).rejects.toThrow(reason);
    const client = await mcpClient(gateway, revision, ada.token, 'Docs');
    await ada.own.deleteProfile('Docs');
    await expect.poll(client.told).toBe(1);
    await expect(client.names()).rejects.toThrow(/There is no profile/);
    await expect(client.call('docs__read', 'a')).rejects.toThrow(/There is no profile/);
  });

  test('with a bound token keep their tools and their news when the profile is renamed', async () => {
    const ada = await withTwoProfiles();
    const client = await mcpClient(gateway, revision, (await ada.own.createToken({ profile: 'Docs' })).token);
    await ada.own.renameProfile('Docs', 'Manuals');
    await ada.own.saveProfile('Docs');
    await ada.client('Manuals').setTools({ docs__write: false });
    await expect.poll(client.told).toBe(1);
    expect(await client.names()).toEqual(['docs__read']);
    expect(await ada.own.listTokens()).toMatchObject([{ profile: 'Manuals' }]);
  });
});

test('a session keeps its pin when later requests leave it out, and takes no other', async () => {
  const ada = await withTwoProfiles();
  const post = (query, method, headers?) =>
    ada.send('POST', `/mcp${query}`, { jsonrpc: '2.0', id: 1, method }, headers);
  const session = { 'mcp-session-id': (await post(pinned('Docs'), 'initialize')).headers.get('mcp-session-id') };
  expect((await post('', 'tools/list', session)).body.result.tools.map(({ name }) => name)).toEqual(DOCS);
  expect((await post(pinned('Code'), 'tools/list', session)).body.detail).toMatch(/pinned to the profile "Docs"/);
});

test('a saved profile has the switches and the mode of that moment, and then goes its own way', async () => {
  const ada = await signIn();
  await ada.own.setMode('agent');
  await ada.own.setGroupTools('webmcp:https://shop.example', { pay: false });
  await ada.own.saveProfile('Work', { activate: true });
  await ada.own.setTools({ code__run: false });
  const { choices } = await ada.own.getGroup('webmcp:https://shop.example');
  expect(choices).toMatchObject([{ tool: 'pay', enabled: false }]);
  await ada.own.activateProfile(null);
  await ada.own.setMode('chat');
  expect(await ada.on()).toEqual(ALL);
  expect(await ada.catalog()).not.toHaveProperty('profile');
  expect(await ada.on(pinned('Work'))).toEqual(['plan', ...DOCS]);
  expect(await ada.catalog(pinned('Work'))).toMatchObject({
    mode: 'agent',
    profile: { name: 'Work', pinned: true, readOnly: false },
  });

  await ada.own.saveProfile('Copy', { from: 'Work', activate: true });
  await ada.own.saveProfile('Plain', { from: null });
  expect([await ada.on(), await ada.on(pinned('Plain'))]).toEqual([['plan', ...DOCS], ALL]);
  const tags = await Promise.all(
    ['Work', 'Copy'].map(async (name) => (await ada.get(`/api/tools${pinned(name)}`)).headers.get('etag')),
  );
  expect(tags[0]).not.toBe(tags[1]);
  await ada.own.deleteProfile('Copy');
  await ada.own.saveProfile('Copy', { from: 'Work' });
  expect(await ada.on()).toEqual(ALL);
});

test('a stream hears the switches of its own profile only, and of every change to the list', async () => {
  const ada = await withTwoProfiles();
  const bound = await signIn({ user: ada.user, profile: 'Docs' });
  const streams = await Promise.all([ada.stream(), ada.stream(`/api/events${pinned('Code')}`), bound.stream()]);
  await ada.client('Docs').setTools({ docs__write: false });
  await ada.own.saveProfile('Chat 1', { unlisted: true });
  await ada.own.activateProfile('Code');
  await ada.own.setTools({ code__run: false });
  await ada.client('Docs').setTools({ docs__write: true });
  await expect
    .poll(() => streams.map(({ events }) => events.map(({ event }) => event)))
    .toEqual([
      ['catalog', 'profiles', 'choices'],
      ['profiles', 'choices'],
      ['choices', 'choices'],
    ]);
  // Tabs share a stream when these are equal.
  const fingerprints = await Promise.all(
    ['', pinned('Docs'), pinned('Code')].map(async (query) => (await ada.get(`/api/me${query}`)).body.fingerprint),
  );
  expect(new Set(fingerprints).size).toBe(3);
});

test('a pin that is empty, repeated or unknown is refused, and never means the active profile', async () => {
  const ada = await withTwoProfiles();
  for (const query of ['?profile=', '?profile', '?profile=Docs&profile=Code'])
    expect((await ada.get(`/api/tools${query}`)).status).toBe(400);
  expect(await refusal(ada.client('docs').listTools())).toBe('unknown_profile');
  expect(await refusal(ada.client('docs').callTool('docs__read'))).toBe('unknown_profile');
  expect(await refusal(ada.client('docs').setMode('agent'))).toBe('unknown_profile');
  expect(await refusal(ada.own.activateProfile('docs'))).toBe('unknown_profile');
  expect(await refusal(ada.own.createToken({ profile: 'docs' }))).toBe('unknown_profile');
});

describe('a bound caller', () => {
  const ways = {
    'a JWT': async (ada) => ({ token: (await signIn({ user: ada.user, roles: ['admin'], profile: 'Docs' })).token }),
    'a personal token': async (ada) => ({
      token: (await ada.own.createToken({ profile: 'Docs', scopes: EVERY_SCOPE })).token,
    }),
    authenticate: async (ada) => ({ headers: { 'x-user': ada.user, 'x-profile': 'Docs' } }),
  };

  test.each(Object.keys(ways))(
    'by %s can change its own switches, and cannot see or reach any other profile',
    async (way) => {
      const ada = await withTwoProfiles({ roles: ['admin'] });
      const options = { gateway: gateway.url, ...(await ways[way](ada)) };
      const bound = createClient(options);
      await ada.own.activateProfile('Code');
      await bound.setTools({ docs__write: false });
      expect((await bound.listTools({ enabled: true })).tools.map(({ name }) => name)).toEqual(['docs__read']);
      expect(JSON.stringify(await bound.listProfiles({ unlisted: true }))).not.toMatch(/Code|Reading/);
      const attempts = [
        ...['Code', 'Absent', 'Everything'].map((profile) => createClient({ ...options, profile }).getChoices()),
        bound.getProfile('Code'),
        bound.saveProfile('Mine'),
        bound.renameProfile('Docs', 'Mine'),
        bound.deleteProfile('Docs'),
        bound.activateProfile('Docs'),
      ];
      expect(new Set(await Promise.all(attempts.map(refusal)))).toEqual(new Set(['forbidden']));
      await ada.own.deleteProfile('Docs');
      expect(await refusal(bound.listTools())).toBe('unknown_profile');
    },
  );

  test('makes and sees only tokens that are bound as it is, and is no admin', async () => {
    const ada = await withTwoProfiles();
    const free = await ada.own.createToken();
    const bound = await signIn({ user: ada.user, roles: ['admin'], profile: 'Docs' });
    expect(await bound.own.createToken()).toMatchObject({ profile: 'Docs' });
    expect(await refusal(bound.own.createToken({ profile: 'Code' }))).toBe('forbidden');
    expect(await bound.own.listTokens()).toMatchObject([{ profile: 'Docs' }]);
    expect(await refusal(bound.own.revokeToken(free.id))).toBe('not_found');
    expect((await bound.get(`/api/admin/users/${ada.user}/export`)).status).toBe(403);
  });

  test("is not made by OpenID's own profile claim, and a claim that names nothing is refused", async () => {
    const statusWith = async (claims) => {
      const jwt = new SignJWT({ sub: 'grace', ...claims }).setProtectedHeader({ alg: 'HS256' }).setExpirationTime('1m');
      return (await bearer(gateway.url, await jwt.sign(Buffer.from(SECRET))).get('/api/tools')).status;
    };
    expect(await statusWith({ profile: 'https://people.example/grace' })).toBe(200);
    for (const toolbay_profile of ['', null, 7, ['Docs']]) expect(await statusWith({ toolbay_profile })).toBe(401);
    await expect(signToken({ secret: SECRET, user: 'grace', profile: '' })).rejects.toThrow(/profile must be/);
  });
});

describe('a shared profile', () => {
  test('has only what it names, cannot be changed, and can be copied', async () => {
    const ada = await signIn();
    await ada.own.activateProfile('Reading');
    await ada.own.addServer({ id: 'later', url: code.url });
    expect(await ada.on()).toEqual(['docs__read']);
    expect(await ada.on(pinned('Planning'))).toEqual(['plan']);
    expect((await ada.own.getGroup('webmcp:https://shop.example')).choices).toMatchObject([
      { tool: '*', enabled: false },
    ]);
    expect((await ada.catalog()).profile).toEqual({ name: 'Reading', pinned: false, readOnly: true });
    const changes = [
      ada.own.setTools({ code__run: true }),
      ada.own.setMode('agent'),
      ada.own.deleteProfile('Reading'),
      ada.own.renameProfile('Reading', 'Mine'),
    ];
    expect(new Set(await Promise.all(changes.map(refusal)))).toEqual(new Set(['read_only_profile']));
    expect(await refusal(ada.own.saveProfile('Reading'))).toBe('conflict');
    await ada.own.saveProfile('Mine', { activate: true });
    await ada.own.setTools({ code__run: true });
    expect(await ada.on()).toEqual(['code__run', 'docs__read']);
  });

  test('overrides neither the policy nor a gate, and nor does its copy', async () => {
    const intern = await signIn({ roles: ['intern'] });
    await intern.own.saveProfile('Mine', { from: 'Everything' });
    for (const name of ['Everything', 'Mine']) {
      expect(await intern.on(pinned(name))).toEqual(['plan', 'docs__read']);
      expect((await intern.call('docs__write', {}, pinned(name))).status).toBe(403);
    }
  });

  test("is published by an org's admin for that org, at once, and hides a user's own of that name", async () => {
    const [admin, ada, outsider] = await Promise.all([
      signIn({ org: 'acme', roles: ['admin'] }),
      signIn({ org: 'acme' }),
      signIn({ org: 'other' }),
    ]);
    const publish = (profiles) => admin.send('PUT', '/api/admin/orgs/acme/profiles', profiles);
    await ada.own.saveProfile('Support');
    const { token } = await ada.own.createToken({ profile: 'Support' });
    const client = await mcpClient(gateway, REVISIONS[0], token);
    expect((await publish({ Support: { groups: { 'mcp:code': true } } })).status).toBe(200);
    await expect.poll(client.told).toBe(1);
    expect((await ada.own.listProfiles()).profiles.filter(({ name }) => name === 'Support')).toEqual([
      { name: 'Support', owner: 'org' },
    ]);
    expect(await refusal(outsider.client('Support').listTools())).toBe('unknown_profile');

    await ada.own.activateProfile('Support');
    await ada.own.renameProfile('Support', 'Mine');
    expect([await client.names(), await ada.on(), await ada.on(pinned('Mine'))]).toEqual([
      ['code__run'],
      ['code__run'],
      ALL,
    ]);
    await publish({});
    await expect(client.names()).rejects.toThrow(/There is no profile/);
    expect((await ada.set({ code__run: false })).body).not.toHaveProperty('profile');

    const wrong = [
      { 'a/b': {} },
      { A: { groups: { docs: true } } },
      { A: { groups: { 'mcp:docs': ['get_*'] } } },
      '{"__proto__":{"groups":7}}',
      '{"A":{"groups":{"__proto__":7}}}',
    ];
    for (const profiles of wrong) expect((await publish(profiles)).status, JSON.stringify(profiles)).toBe(400);
  });

  test('that is written wrongly in the config is refused with its place', async () => {
    const sharedProfiles = { Reading: { groups: { docs: true, 'mcp:code': ['get_*'] } } };
    await expect(createGateway({ local: true, sharedProfiles })).rejects.toThrow(
      /Reading.groups.docs.*"mcp:docs".*exact names/s,
    );
  });
});

test('a name in any script works in a path, a query and a token, however it is composed', async () => {
  const ada = await signIn();
  const unit = fc.constantFrom(...'aZ.%+?#&=\\"\'<:é仕я', 'e\u0301', 'ع', '🌱', 'می\u200cر', 'a b', '%2F', '%25');
  const works = fc.asyncProperty(fc.string({ unit, minLength: 3, maxLength: 8 }), async (name) => {
    await ada.own.saveProfile(name);
    const decomposed = name.normalize('NFD');
    const bound = await signIn({ user: ada.user, profile: decomposed });
    expect((await bound.client(decomposed).listTools()).profile.name).toBe(name.normalize());
    await ada.own.deleteProfile(decomposed);
  });
  await fc.assert(works, { seed: 1, numRuns: 15, examples: [['__proto__'], ['%2F%25'], ['x'.repeat(100)]] });
  for (const name of ['', ' a', '..', 'a/b', 'a\n', '\ud800', 'x'.repeat(101)])
    expect(await refusal(ada.own.saveProfile(name))).toBe('malformed');
});

test('a profile for each conversation stays out of the list and right in use, up to the limits', async () => {
  const ada = await signIn();
  const chats = Array.from({ length: 80 }, (_, index) => `chat-${index}`);
  const first = ada.client(chats[0]);
  await first.saveProfile(chats[0], { unlisted: true });
  const stream = await ada.stream(`/api/events${pinned(chats[0])}`);
  // More than are kept in memory for nobody.
  await Promise.all(
    chats.slice(1).map(async (chat) => {
      await ada.own.saveProfile(chat, { unlisted: true });
      await ada.client(chat).setTools({ code__run: false });
    }),
  );
  await first.setTools({ docs__write: false });
  await expect.poll(() => stream.named('choices')).toMatchObject([{ enabled: 2, tools: { docs__write: false } }]);
  expect(await ada.on(pinned(chats[1]))).toEqual(DOCS);
  expect((await ada.own.listProfiles()).profiles.filter(({ owner }) => owner === 'user')).toEqual([]);
  expect((await ada.own.listProfiles({ unlisted: true, after: 'chat-78' })).profiles.map(({ name }) => name)).toEqual([
    'chat-79',
    'chat-8',
    'chat-9',
  ]);

  await expect(ada.own.saveProfile('One more')).rejects.toThrow(/limits.profilesPerUser/);
  const many = Object.fromEntries(chats.map((chat) => [chat, false]));
  await expect(first.setGroupTools('mcp:other', many)).rejects.toThrow(/limits.profileChoicesPerUser/);
  expect((await first.getChoices()).choices).toHaveLength(1);
});

test("an admin exports and changes a user's profiles, and erasing the user leaves none", async () => {
  const [ada, root] = await Promise.all([withTwoProfiles(), signIn({ roles: ['admin'] })]);
  await ada.own.activateProfile('Code');
  expect((await root.get(`/api/admin/users/${ada.user}/export`)).body).toMatchObject({
    choices: [],
    activeProfile: 'Code',
    profiles: [
      { name: 'Code', choices: [{ group: 'mcp:docs' }] },
      { name: 'Docs', choices: [{ group: 'mcp:code' }] },
    ],
  });
  const choices = `/api/admin/users/${ada.user}/choices${pinned('Docs')}`;
  await root.send('PATCH', choices, { choices: [{ group: 'mcp:docs', tool: 'write', enabled: false }] });
  expect(await ada.on(pinned('Docs'))).toEqual(['docs__read']);
  await root.send('DELETE', `/api/admin/users/${ada.user}`);
  expect(await refusal(ada.client('Docs').listTools())).toBe('unknown_profile');
  expect(await ada.on()).toEqual(ALL);
});
