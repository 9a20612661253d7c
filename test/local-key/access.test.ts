import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, test } from 'vitest';
import { LocalKey } from '../../gateway/store/encryption/local-key.js';
import { bearer, EVERY_SCOPE, gatewayWith, rest } from '../api/rest.js';
import { sandbox } from '../cli/sandbox.js';
import { servedLocally } from './stage.js';

const SHOP = 'https://shop.example';
const EXTENSION = 'chrome-extension://jeogkodefhiinnfpbomggbpombddkgnp';
const me = async (caller) => (await caller.get('/api/me')).body;

test('every route but the open ones refuses a request with no credential, and says what to run', async () => {
  const { url, owner, nobody } = await servedLocally({ builtins: ['ui'], metrics: true });
  const { paths } = (await owner.get('/api/openapi.json')).body;
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => [
      method.toUpperCase(),
      `/api${path.replace(/^\/api/, '').replace(/\{\w+\}/, 'x')}`,
    ]),
  );
  expect(routes.length).toBeGreaterThan(50);
  const guarded = [...routes, ['POST', '/mcp'], ['GET', '/mcp'], ['GET', '/api/metrics']].filter(
    ([, path]) => !path.startsWith('/api/health'),
  );
  for (const [method, path] of guarded) {
    const { status, body } = await nobody.send(method, path);
    expect([method, path, status]).toEqual([method, path, 401]);
    expect(body.detail).toMatch(/toolbay open.*toolbay stdio.*toolbay token create/);
  }
  expect((await nobody.get('/api/tools', { origin: url, 'sec-fetch-site': 'same-origin' })).status).toBe(401);
  for (const path of ['/', '/elements.js', '/api/health', '/api/health/ready', '/oauth/console']) {
    expect([path, (await nobody.get(path)).status]).toEqual([path, 200]);
  }

  const views = rest((await owner.call('ui_configure')).body.structuredContent.url);
  expect((await views.set({ a__pids: false })).status).toBe(401);
  expect((await owner.get('/api/metrics')).status).toBe(200);
});

test('a gateway on demand refuses too, and its log holds no secret', async () => {
  const box = sandbox();
  const link = (await box.run(['open', '--print', '--data', box.data, '--port', '0'])).stdout.trim();
  const { url } = box.announced();
  expect((await rest(url).get('/api/tools')).status).toBe(401);
  const ticket = link.split('=')[1];
  const exchange = () => bearer(url, ticket).send('POST', '/oauth/console');
  expect([(await exchange()).status, (await exchange()).status]).toEqual([200, 401]);
  const log = box.read('data/gateway.log');
  expect(log).toContain('Toolbay listening');
  for (const secret of ['ticket=', ticket, 'tbay', box.read('data/local.key').trim()])
    expect(log).not.toContain(secret);
});

test('a gateway that an app embeds in local mode needs no credential, and has no route for tickets', async () => {
  const api = rest((await gatewayWith()).url);
  expect(await me(api)).toMatchObject({ user: 'local', scopes: EVERY_SCOPE });
  expect((await api.send('POST', '/oauth/console')).status).toBe(404);
  expect((await api.send('POST', '/register')).status).toBe(404);
});

test('an MCP client that takes the 401 for a call to OAuth shows what to run', async () => {
  const { url } = await servedLocally();
  const nothing = () => undefined;
  const authProvider = {
    redirectUrl: 'http://127.0.0.1/callback',
    clientMetadata: { redirect_uris: ['http://127.0.0.1/callback'] },
    clientInformation: nothing,
    saveClientInformation: nothing,
    tokens: nothing,
  };
  const transport = new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { authProvider });
  await expect(new Client({ name: 'test', version: '1' }).connect(transport)).rejects.toThrow('toolbay token create');
});

test("a client's credential calls, but cannot switch, approve or make a token, and the window's opens nothing", async () => {
  const { box, url } = await servedLocally();
  const key = LocalKey.open(box.data);
  const client = bearer(url, key.credential('client'));
  expect((await client.call('a__pids')).status).toBe(200);
  const refusals = [client.set({ a__pids: false }), client.get('/api/approvals'), client.send('POST', '/api/tokens')];
  expect((await Promise.all(refusals)).map(({ body }) => body.code)).toEqual(Array(3).fill('missing_scope'));

  const others = [
    key.credential('window'),
    box.read('data/local.key').trim(),
    sandbox().owner(),
    'x',
    'tbays_',
    'tbay_',
  ];
  for (const token of others) expect((await bearer(url, token).get('/api/tools')).status).toBe(401);
});

test('a policy for a role gives every credential the tools that the console shows', async () => {
  const policy = { tools: [{ group: 'mcp:a', tools: ['hold'], roles: ['admin'], enabled: false }] };
  const { box, url, owner, withToken } = await servedLocally({ policy });
  for (const caller of [owner, await withToken(), bearer(url, LocalKey.open(box.data).credential('client'))]) {
    expect(await caller.on()).toEqual(['a__pids']);
  }
});

test('a personal token needs no --user, has only its scopes, and ends with its streams when revoked', async () => {
  const { box, url, createToken, withToken } = await servedLocally();
  const token = await createToken();
  const script = bearer(url, token);
  expect(await me(script)).toMatchObject({ user: 'local', scopes: ['read', 'call'] });
  expect((await script.set({ a__hold: false })).status).toBe(403);
  expect((await (await withToken('--scope', 'read', 'switch')).set({ a__hold: false })).status).toBe(200);
  expect(await (await script.mcp()).names()).toEqual(['a__pids']);

  const stream = await script.stream();
  expect(stream.status).toBe(200);
  await box.run(['token', 'revoke', token]);
  await stream.ended;
  expect((await script.get('/api/tools')).body).toMatchObject({
    status: 401,
    detail: expect.stringContaining('revoked'),
  });
});

test('a token that expires ends its stream and is refused', async () => {
  const { url, owner } = await servedLocally();
  const made = await owner.send('POST', '/api/tokens', { expiresAt: new Date(Date.now() + 2000).toISOString() });
  const script = bearer(url, made.body.token);
  await (await script.stream()).ended;
  expect((await script.get('/api/tools')).body.detail).toContain('has expired');
});

test('a token that is bound to a profile sees no other', async () => {
  const { owner, withToken } = await servedLocally({
    sharedProfiles: { Narrow: { groups: { 'mcp:a': ['pids'] } } },
  });
  const bound = await withToken('--profile', 'Narrow');
  expect(await bound.on()).toEqual(['a__pids']);
  expect(await owner.on()).toHaveLength(2);
});

test("another user's token is refused with the reason, when it is made and when it is used", async () => {
  const { box, url } = await servedLocally();
  for (const holder of [
    ['--user', 'ada'],
    ['--org', 'acme'],
  ]) {
    const { stdout, stderr } = await box.run(['token', 'create', ...holder]);
    expect(stderr).toContain('leave out --user and --org');
    const { body } = await bearer(url, stdout.trim()).get('/api/tools');
    expect(body).toMatchObject({ status: 401, detail: expect.stringContaining(`"${holder[1]}"`) });
  }
});

test('with auth a token needs --user, and nothing from local mode is an admin there', async () => {
  const { box, gateway, owner, createToken, exchange, link } = await servedLocally();
  const tokens = [await createToken(), (await owner.send('POST', '/api/tokens')).body.token];
  const session = (await exchange(await link())).body.token;
  gateway.child.kill();
  await gateway.ended;
  box.write('toolbay.json', { data: 'data', auth: { secret: 's'.repeat(32) } });
  const { url, stdout } = await box.serve();
  expect(stdout).toBe(`Toolbay listening on ${url}\n`);
  expect(await link()).toBe(`${url}/`);
  expect(await box.run(['token', 'create'])).toMatchObject({ code: 2, stderr: expect.stringContaining('--user') });
  for (const token of tokens) expect((await me(bearer(url, token))).roles).toEqual([]);
  for (const token of [session, box.owner()]) expect((await me(bearer(url, token))).status).toBe(401);
});

test('whoever claims a listed origin has what it was given, and cannot turn that into a token', async () => {
  const { url } = await servedLocally({ origins: { [SHOP]: ['read', 'manage'] } });
  for (const headers of [{}, { authorization: "Bearer the.site's.own" }]) {
    const page = rest(url, { origin: SHOP, ...headers });
    expect(await me(page)).toMatchObject({ user: 'local', roles: [], scopes: ['read', 'manage'] });
    expect((await page.call('a__pids')).body.detail).toContain('Give it to this page in "origins"');
    expect((await page.send('POST', '/api/tokens', { scopes: ['read', 'manage'] })).body.code).toBe('forbidden');
  }
  expect((await me(rest(url, { origin: 'https://other.example' }))).code).toBe('origin_refused');
});

test("a token from a listed origin is checked, and has no scope beyond the origin's", async () => {
  const { url, createToken } = await servedLocally({ origins: { [SHOP]: ['read', 'switch'] } });
  const from = (token) => me(rest(url, { origin: SHOP, authorization: `Bearer ${token}` }));
  expect((await from(await createToken())).scopes).toEqual(['read']);
  expect((await from('tbay_revoked')).status).toBe(401);
});

test("a browser extension's GET, which names no origin, has what is listed for extensions while that is listed", async () => {
  const { box, url } = await servedLocally({ origins: { [EXTENSION]: ['read'], [SHOP]: ['approve'] } });
  // Node's fetch says "cors" by itself.
  const extension = rest(url, { 'sec-fetch-site': 'none' });
  expect(await me(extension)).toMatchObject({ roles: [], scopes: ['read'] });
  expect((await extension.set({ a__pids: false })).status).toBe(401);

  const stream = await extension.stream();
  expect(stream.status).toBe(200);
  box.write('toolbay.json', { data: 'data' });
  await stream.ended;
  expect((await me(extension)).code).toBe('origin_refused');
});
