import { request } from 'node:http';
import { SignJWT } from 'jose';
import { describe, expect, test } from 'vitest';
import { createGateway, signToken } from '../../gateway/index.js';
import { SECRET } from '../support/gateway.js';
import { bearer, builtin, gatewayWith, hostedWith, rest, signedIn } from './rest.js';

const tools = [builtin('whoami', { handler: (_args, { user }) => user })];
const APP = 'https://app.example';

const jwt = (claims, secret = SECRET, alg = 'HS256') =>
  new SignJWT(claims).setProtectedHeader({ alg }).sign(new TextEncoder().encode(secret));
const inAnHour = () => Math.floor(Date.now() / 1000) + 3600;

/** What a caller may do, found by trying. */
async function abilities(api) {
  const tried = {
    read: await api.get('/api/tools'),
    switch: await api.set({ whoami: true }),
    call: await api.call('whoami'),
    manage: await api.get('/api/servers'),
  };
  return Object.keys(tried).filter((scope) => tried[scope].status === 200);
}

describe('local mode', () => {
  test('must be asked for', async () => {
    await expect(createGateway({})).rejects.toThrow(/local: true/);
  });

  test('lets programs and its own pages do everything, and listed pages what they are given', async () => {
    const { url } = await gatewayWith({ tools, origins: { [APP]: null, 'https://chat.example': ['read', 'call'] } });
    expect(await abilities(rest(url))).toEqual(['read', 'switch', 'call', 'manage']);
    expect(await abilities(rest(url, { origin: url }))).toEqual(['read', 'switch', 'call', 'manage']);
    expect(await abilities(rest(url, { origin: APP }))).toEqual(['read', 'switch']);
    expect(await abilities(rest(url, { origin: 'https://chat.example' }))).toEqual(['read', 'call']);
  });

  test.each([
    { origin: 'https://other.example' },
    { origin: 'null' },
    { origin: 'http://127.0.0.1:1' },
    { origin: 'constructor' },
    { 'sec-fetch-site': 'cross-site' },
  ])('refuses a page with %j, and lets it read only the health and the elements', async (headers) => {
    const api = rest((await gatewayWith({ tools, origins: [APP] })).url, headers);
    expect(await abilities(api)).toEqual([]);
    const refusal = await api.send('POST', '/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/list' });
    expect(refusal).toMatchObject({ status: 403, body: { code: 'origin_refused' } });
    expect(refusal.headers.has('access-control-allow-origin')).toBe(false);
    expect((await api.send('OPTIONS', '/api/tools')).status).toBe(403);
    for (const path of ['/api/health', '/elements.js']) {
      expect((await api.get(path)).headers.get('access-control-allow-origin')).toBe('*');
    }
  });

  test.each([
    ['localhost:8420', 200],
    ['[::1]:8420', 200],
    ['rebound.example', 403],
    ['localhost.rebound.example', 403],
    ['127.0.0.1.rebound.example', 403],
  ])('answers a request for the host %s with %i', async (host, status) => {
    const { url } = await gatewayWith();
    for (const path of ['/api/tools', '/']) {
      const response = await new Promise((resolve) => request(`${url}${path}`, { headers: { host } }, resolve).end());
      expect(response.resume().statusCode).toBe(status);
    }
  });
});

describe('a JWT', () => {
  test('gives the scopes that it names, or else the default ones', async () => {
    const gateway = await hostedWith({ tools });
    const withScope = async (scope) =>
      abilities(bearer(gateway.url, await jwt({ sub: 'ada', exp: inAnHour(), scope })));
    expect(await withScope(undefined)).toEqual(['read', 'switch']);
    expect(await withScope('openid profile manage')).toEqual(['read', 'switch']);
    expect(await withScope('openid toolbay:call')).toEqual(['call']);
    expect(await withScope('toolbay:unheard-of')).toEqual([]);

    const generous = await hostedWith({ tools, auth: { secret: SECRET, defaultScopes: ['read', 'call'] } });
    expect(await abilities(await signedIn(generous, 'ada', { scopes: undefined }))).toEqual(['read', 'call']);
  });

  test('without a scope is told which', async () => {
    const ada = await signedIn(await hostedWith({ tools }), 'ada', { scopes: ['read'] });
    expect(await ada.set({ whoami: false })).toMatchObject({
      status: 403,
      body: { code: 'missing_scope', scope: 'switch' },
    });
  });

  test.each([
    ['has expired', () => jwt({ sub: 'ada', exp: 1 }), /expired/],
    ['never expires', () => jwt({ sub: 'ada' }), /"exp"/],
    ['names nobody', () => jwt({ exp: inAnHour() }), /"sub"/],
    ['names a number', () => jwt({ sub: 7, exp: inAnHour() }), /"sub"/],
    ['has another secret', () => jwt({ sub: 'ada', exp: inAnHour() }, SECRET.toUpperCase()), /secret/],
    ['has another algorithm', () => jwt({ sub: 'ada', exp: inAnHour() }, SECRET, 'HS512'), /HS256/],
    ['is not signed', async () => `${btoa('{"alg":"none"}').replaceAll('=', '')}.e30.`, /HS256/],
    ['is no JWT', async () => 'nonsense', /neither/],
  ])('that %s is refused with the cause', async (_what, make, detail) => {
    const token = await make();
    const answer = await bearer((await hostedWith()).url, token).get('/api/tools');
    expect(answer).toMatchObject({
      status: 401,
      body: { code: 'unauthenticated', detail: expect.stringMatching(detail) },
    });
    expect(answer.headers.get('www-authenticate')).toMatch(/^Bearer/);
    expect(answer.text).not.toContain(token);
  });

  test('is not read from a URL', async () => {
    const token = await signToken({ secret: SECRET, user: 'ada' });
    expect((await rest((await hostedWith()).url).get(`/api/tools?access_token=${token}&token=${token}`)).status).toBe(
      401,
    );
  });

  test('stops working when it expires, and its streams end', async () => {
    const gateway = await hostedWith({ limits: { heartbeatMs: 50 } });
    await (await signedIn(gateway, 'ada')).catalog();
    const ada = await signedIn(gateway, 'ada', { expiresIn: 4 });
    const stream = await ada.stream();
    expect(stream.status).toBe(200);
    await stream.ended;
    expect((await ada.get('/api/tools')).status).toBe(401);
  });

  test('is narrowed by the scopes of the page that sends it', async () => {
    const gateway = await hostedWith({ tools, origins: { [APP]: ['read', 'manage'], 'https://free.example': null } });
    const { headers } = await signedIn(gateway, 'ada', { scopes: ['read', 'call'] });
    expect(await abilities(rest(gateway.url, { ...headers, origin: APP }))).toEqual(['read']);
    expect(await abilities(rest(gateway.url, { ...headers, origin: 'https://free.example' }))).toEqual([
      'read',
      'call',
    ]);
    expect(await abilities(rest(gateway.url, { ...headers, origin: 'https://other.example' }))).toEqual([]);
  });
});

describe('a personal token', () => {
  test('can call but not switch, is shown once, and ends with its streams when revoked', async () => {
    const gateway = await hostedWith({ tools });
    const [ada, bob] = [await signedIn(gateway, 'ada'), await signedIn(gateway, 'bob')];
    const { token, id } = (await ada.send('POST', '/api/tokens', { name: 'editor' })).body;
    const editor = bearer(gateway.url, token);
    expect(await abilities(editor)).toEqual(['read', 'call']);
    expect((await editor.call('whoami')).body.content[0].text).toBe('ada');
    expect((await ada.get('/api/tokens')).text).not.toMatch(/tbay_|hash/);
    expect((await bob.get('/api/tokens')).body.tokens).toEqual([]);
    expect((await bob.send('DELETE', `/api/tokens/${id}`)).status).toBe(404);

    const stream = await editor.stream();
    expect((await ada.send('DELETE', `/api/tokens/${id}`)).status).toBe(204);
    await stream.ended;
    expect(await abilities(editor)).toEqual([]);
  });

  test('is never wider or longer lived than the token that made it', async () => {
    const gateway = await hostedWith();
    const ada = await signedIn(gateway, 'ada', { scopes: ['manage', 'read'] });
    expect(await ada.send('POST', '/api/tokens', {})).toMatchObject({ status: 403, body: { scope: 'call' } });
    const expiresAt = new Date(Date.now() + 3_600_000).toISOString();
    const parent = (await ada.send('POST', '/api/tokens', { scopes: ['manage'], expiresAt })).body;
    const child = await bearer(gateway.url, parent.token).send('POST', '/api/tokens', { scopes: ['manage'] });
    expect(child.body.expiresAt).toBe(expiresAt);
  });
});

describe("an app's own cookies", () => {
  const authenticate = (request) => {
    const user = /session=(\w+)/.exec(request.headers.get('cookie') ?? '')?.[1];
    if (user === 'crash') throw new Error('the password is swordfish');
    return user ? { user } : null;
  };

  test('sign a user in, from its own and listed pages only', async () => {
    const { url } = await gatewayWith({ tools, authenticate, origins: [APP] });
    const cookie = 'session=ada';
    expect((await rest(url).get('/api/tools')).status).toBe(401);
    expect(await abilities(rest(url, { cookie, origin: url }))).toEqual(['read', 'switch']);
    expect(await abilities(rest(url, { cookie, origin: 'https://other.example' }))).toEqual([]);
    // Behind a proxy that rewrites Host.
    const proxied = { cookie, origin: 'https://public.example', 'sec-fetch-site': 'same-origin' };
    expect(await abilities(rest(url, proxied))).toEqual(['read', 'switch']);

    const { headers } = await rest(url, { cookie, origin: APP }).get('/api/tools');
    expect(headers.get('access-control-allow-origin')).toBe(APP);
    expect(headers.get('access-control-allow-credentials')).toBe('true');
  });

  test('that fail to be read give a 500 that keeps the cause to the log', async () => {
    const gateway = await gatewayWith({ authenticate });
    const answer = await rest(gateway.url, { cookie: 'session=crash' }).get('/api/tools');
    expect(answer.status).toBe(500);
    expect(answer.text).not.toContain('swordfish');
    expect(JSON.stringify(gateway.logs)).toContain('swordfish');
  });
});

test("one user never sees or changes another's choices, events or MCP session", async () => {
  const gateway = await hostedWith({ tools: [...tools, builtin('other')] });
  const [ada, bob] = [await signedIn(gateway, 'ada'), await signedIn(gateway, 'bob')];
  const [bobsEvents, bobsClient] = [await bob.stream(), await bob.mcp()];
  await ada.set({ whoami: false });
  expect(await bob.catalog()).toMatchObject({ revision: 0, enabled: 2 });
  expect((await bobsClient.call('whoami')).content[0].text).toBe('bob');

  // Events come in order, so once his own has come, hers would have too.
  await bob.set({ other: false });
  await expect.poll(() => bobsEvents.named('choices').map((event) => event.tools)).toEqual([{ other: false }]);
  await expect.poll(() => bobsClient.heard).toHaveLength(1);

  const params = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'c', version: '1' } };
  const greeting = await bob.send('POST', '/mcp', { jsonrpc: '2.0', id: 1, method: 'initialize', params });
  const session = { 'mcp-session-id': greeting.headers.get('mcp-session-id'), accept: 'text/event-stream' };
  const ping = { jsonrpc: '2.0', id: 2, method: 'ping' };
  for (const method of ['POST', 'GET', 'DELETE']) {
    expect((await ada.send(method, '/mcp', method === 'POST' ? ping : undefined, session)).status).toBe(404);
  }
  expect((await bob.send('POST', '/mcp', ping, session)).status).toBe(200);
});
