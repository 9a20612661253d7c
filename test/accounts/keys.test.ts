import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ServerAccounts } from '../../gateway/sources/servers/accounts/server-accounts.js';
import { hostedWith, serverWith, signedIn } from '../api/rest.js';
import { giveKey, groupOf, startAccountServer, startKeyServer, whoIs } from './upstreams.js';

test('a server asks each user for a key, and says when one is wrong', async () => {
  const server = await startKeyServer({ header: 'x-api-key' });
  const apiKey = { header: 'X-Api-Key', label: 'Wiki key', url: 'https://wiki.example/keys' };
  const gateway = await hostedWith({ mcpServers: { wiki: { url: server.url, apiKey, session: 'shared' } } });
  const [ada, bob] = [await signedIn(gateway, 'ada'), await signedIn(gateway, 'bob')];
  const account = { kind: 'key', signedIn: false, label: 'Wiki key', url: apiKey.url };
  expect(await groupOf(ada, 'wiki')).toMatchObject({ status: 'unauthorized', account });

  expect((await giveKey(bob, 'wiki', 'a-wrong-key')).body).toMatchObject({
    status: 'unauthorized',
    error: 'It did not accept your key.',
  });
  expect((await giveKey(ada, 'wiki', ' key-of-ann\n')).body).toMatchObject({ status: 'ready' });
  expect([await whoIs(ada, 'wiki'), await whoIs(bob, 'wiki')]).toEqual(['ann', 'sign_in_needed']);
  for (const bad of ['', ' ', 'two\nlines', 'clé']) expect((await giveKey(ada, 'wiki', bad)).status).toBe(400);
  expect(await whoIs(ada, 'wiki')).toBe('ann');
  expect(gateway.logs.filter(({ message }) => message.includes('server'))).toEqual([]);
});

test("an idle account's session is ended, and the next list opens another", async () => {
  const methods = [];
  const server = await startKeyServer({ intercept: ({ method }) => void methods.push(method) });
  const ada = await signedIn(await hostedWith({ mcpServers: { wiki: { url: server.url, apiKey: true } } }), 'ada');
  const calling = vi.spyOn(ServerAccounts.prototype, 'accountFor');
  onTestFinished(() => calling.mockRestore());
  await giveKey(ada, 'wiki', 'key-of-ann');
  expect(await whoIs(ada, 'wiki')).toBe('ann');
  const countSessions = () => new Set(server.requests.flatMap((headers) => headers['mcp-session-id'] ?? [])).size;
  expect(countSessions()).toBe(1);

  calling.mock.contexts[0].sweep(new Set(['user:ada']), Infinity);
  await expect.poll(() => methods).toContain('DELETE');
  expect(await groupOf(ada, 'wiki')).toMatchObject({ status: 'ready' });
  await expect.poll(countSessions).toBe(2);
  expect(await whoIs(ada, 'wiki')).toBe('ann');
  expect(countSessions()).toBe(2);
});

test('nobody being signed in starts no reconnect loop', async () => {
  const [locked, down] = [
    await startKeyServer(),
    await serverWith([], { intercept: (_, response) => !!tries.push(response.writeHead(503).end()) }),
  ];
  const tries = [];
  const gateway = await hostedWith({ mcpServers: { locked: { url: locked.url }, down: { url: down.url } } });
  await (await signedIn(gateway, 'ada')).catalog();
  const [asked, tried] = [locked.requests.length, tries.length];
  // The server that is down is the clock: it is tried twice more.
  await expect.poll(() => tries.length, { timeout: 30_000 }).toBeGreaterThanOrEqual(tried + 6);
  expect(locked.requests).toHaveLength(asked);
});

test('after a restart with the server down, each user still sees their own tools, and no key is on disk', async () => {
  const data = mkdtempSync(join(tmpdir(), 'toolbay-'));
  onTestFinished(() => rmSync(data, { recursive: true, force: true }));
  let isDown = false;
  const server = await startKeyServer({
    open: true,
    intercept: (_, response) => isDown && response.writeHead(503).end(),
  });
  const options = { data, mcpServers: { wiki: { url: server.url } } };
  const first = await hostedWith(options);
  await (await signedIn(first, 'bob')).catalog();
  await giveKey(await signedIn(first, 'ada'), 'wiki', 'key-of-ann');
  await first.close();
  for (const file of readdirSync(data)) expect(readFileSync(join(data, file), 'latin1')).not.toContain('key-of-ann');

  isDown = true;
  const second = await hostedWith(options);
  const [ada, bob] = [await signedIn(second, 'ada'), await signedIn(second, 'bob')];
  expect(await ada.on()).toEqual(['wiki__whoami', 'wiki__write', 'wiki__for_ann']);
  expect(await bob.on()).toEqual(['wiki__whoami', 'wiki__write']);
  isDown = false;
  await expect.poll(() => whoIs(ada, 'wiki')).toBe('ann');
});

test('a key never follows a server to another URL, nor goes to a later server with its id', async () => {
  const [server, elsewhere] = [await startKeyServer(), await startKeyServer()];
  const gateway = await hostedWith({ allowPrivateAddresses: true });
  const admin = await signedIn(gateway, 'root', { org: 'acme', roles: ['admin'] });
  const ada = await signedIn(gateway, 'ada', { org: 'acme' });
  const add = () => admin.send('POST', '/api/servers', { id: 'wiki', url: server.url, owner: 'org', apiKey: true });
  await add();
  await giveKey(ada, 'wiki', 'key-of-ann');
  await admin.send('PATCH', '/api/servers/wiki', { title: 'Wiki' });
  expect([await whoIs(ada, 'wiki'), await whoIs(admin, 'wiki')]).toEqual(['ann', 'sign_in_needed']);

  await admin.send('DELETE', '/api/servers/wiki');
  await add();
  expect(await whoIs(ada, 'wiki')).toBe('sign_in_needed');
  await giveKey(ada, 'wiki', 'key-of-ann');
  await admin.send('PATCH', '/api/servers/wiki', { url: elsewhere.url });
  expect(await whoIs(ada, 'wiki')).toBe('sign_in_needed');
  expect(await ada.on()).toEqual([]);
  expect(JSON.stringify(elsewhere.requests)).not.toContain('key-of-ann');
});

test('deleting a user deletes their key', async () => {
  const server = await startKeyServer();
  const gateway = await hostedWith({ mcpServers: { wiki: { url: server.url, apiKey: true } } });
  const [ada, root] = [await signedIn(gateway, 'ada'), await signedIn(gateway, 'root', { roles: ['admin'] })];
  await giveKey(ada, 'wiki', 'key-of-ann');
  expect((await root.get('/api/admin/users/ada/export')).text).not.toContain('key-of-ann');
  expect((await root.send('DELETE', '/api/admin/users/ada')).status).toBe(204);
  expect(await whoIs(await signedIn(gateway, 'ada'), 'wiki')).toBe('sign_in_needed');
});

test("a server's words never repeat the user's key", async () => {
  const server = await serverWith([], {
    intercept(request, response) {
      const error = { code: -32000, message: `${request.headers.authorization} is over its quota` };
      return !!response.writeHead(500).end(JSON.stringify({ jsonrpc: '2.0', id: null, error }));
    },
  });
  const gateway = await hostedWith({ mcpServers: { wiki: { url: server.url, apiKey: true } } });
  const { body } = await giveKey(await signedIn(gateway, 'ada'), 'wiki', 'key-of-ann');
  expect(body).toMatchObject({ status: 'error', error: expect.stringContaining('*** is over its quota') });
  expect(await groupOf(await signedIn(gateway, 'bob'), 'wiki')).toMatchObject({ error: 'It needs your own key.' });
});

test("a user cannot put their own credential in place of the operator's", async () => {
  const server = await startKeyServer();
  const gateway = await hostedWith({
    mcpServers: { wiki: { url: server.url, headers: { Authorization: 'key-of-all' } } },
  });
  const ada = await signedIn(gateway, 'ada');
  expect((await giveKey(ada, 'wiki', 'key-of-ann')).status).toBe(409);
  expect(await whoIs(ada, 'wiki')).toBe('all');
});

test("a fault in the operator's own key is reported as that, not as a call to sign in", async () => {
  const server = await startKeyServer({ header: 'x-api-key' });
  const gateway = await hostedWith({ mcpServers: { wiki: { url: server.url, headers: { 'X-Api-Key': 'outdated' } } } });
  const { error, account } = await groupOf(await signedIn(gateway, 'ada'), 'wiki');
  expect([error, account]).toEqual([expect.stringContaining('Check the credentials in its headers'), undefined]);
  expect(gateway.logs.map(({ message }) => message)).toContain('A server is not available');
});

test("an added server's client secret is never returned", async () => {
  const server = await startKeyServer();
  const gateway = await hostedWith({ allowPrivateAddresses: true });
  const [ada, root] = [await signedIn(gateway, 'ada'), await signedIn(gateway, 'root', { roles: ['admin'] })];
  const oauth = { clientId: 'ours', clientSecret: 'hush-hush' };
  const added = await ada.send('POST', '/api/servers', { id: 'wiki', url: server.url, oauth });
  for (const { text } of [added, await ada.get('/api/servers'), await root.get('/api/admin/users/ada/export')]) {
    expect(text).toContain('wiki');
    expect(text).not.toContain('hush-hush');
  }
});

test("configured headers carry the user's id and org, and those of an added server stay as written", async () => {
  const identify = ({ headers }) => ({ name: headers['x-who'].replace(/\W/g, '_') });
  const [server, added] = [await startAccountServer({ identify }), await startAccountServer({ identify })];
  const headers = { 'X-Who': '${user.id}/${user.org}' };
  const gateway = await hostedWith({ mcpServers: { crm: { url: server.url, headers } }, allowPrivateAddresses: true });
  const [here, there] = [await signedIn(gateway, 'ada', { org: 'a' }), await signedIn(gateway, 'ada', { org: 'b' })];
  expect([await whoIs(here, 'crm'), await whoIs(there, 'crm')]).toEqual(['ada_a', 'ada_b']);
  expect([(await here.on()).at(-1), (await there.on()).at(-1)]).toEqual(['crm__for_ada_a', 'crm__for_ada_b']);
  await whoIs(await signedIn(gateway, 'zoë, $& "x"'), 'crm');
  expect(new Set(server.requests.map((sent) => sent['x-who']))).toEqual(
    new Set(['ada/a', 'ada/b', 'zo%C3%AB%2C%20%24%26%20%22x%22/']),
  );

  await here.send('POST', '/api/servers', { id: 'own', url: added.url, headers });
  await whoIs(here, 'own');
  expect(new Set(added.requests.map((sent) => sent['x-who']))).toEqual(new Set([headers['X-Who']]));
});
