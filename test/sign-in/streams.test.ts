import { once } from 'node:events';
import { serve } from '@hono/node-server';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Policies } from '../../gateway/catalog/policies.js';
import { normaliseOptions } from '../../gateway/config/normalise.js';
import { openGateway } from '../../gateway/open-gateway.js';
import { META, MODERN_VERSION } from '../../gateway/protocol/revisions.js';
import { bearer, builtin, hostedWith, rest, signedIn } from '../api/rest.js';
import { sandbox, waitFor } from '../cli/sandbox.js';
import { SECRET } from '../support/gateway.js';
import { gatewayBehind, providerWith, tools } from './setup.js';

const ACCEPT = { accept: 'application/json, text/event-stream', 'content-type': 'application/json' };
const request = (method, params = {}) => ({ jsonrpc: '2.0', id: 1, method, params });
const HELLO = request('initialize', {
  protocolVersion: '2025-11-25',
  capabilities: {},
  clientInfo: { name: 'test', version: '1' },
});

/** Reads a stream until the gateway ends it. */
async function follow(url, api, init = {}) {
  const headers = { ...api.headers, accept: 'text/event-stream', ...init.headers };
  const response = await fetch(url, { ...init, headers });
  expect([response.status, response.headers.get('content-type')]).toEqual([
    200,
    expect.stringContaining('event-stream'),
  ]);
  const stream = { text: '', isOpen: true };
  void (async () => {
    for await (const text of response.body.pipeThrough(new TextDecoderStream())) stream.text += text;
    stream.isOpen = false;
  })().catch(() => {});
  return stream;
}

/** One of every kind of stream that stays open. */
async function openStreams(url, api) {
  const session = (await api.send('POST', '/mcp', HELLO, ACCEPT)).headers.get('mcp-session-id');
  const _meta = { [META.version]: MODERN_VERSION, 'io.modelcontextprotocol/clientCapabilities': {} };
  const streams = {
    events: await follow(`${url}/api/events`, api),
    session: await follow(`${url}/mcp`, api, { headers: { 'mcp-session-id': session } }),
    httpSse: await follow(`${url}/mcp`, api),
    subscription: await follow(`${url}/mcp`, api, {
      method: 'POST',
      headers: { ...ACCEPT, 'mcp-protocol-version': MODERN_VERSION, 'mcp-method': 'subscriptions/listen' },
      body: JSON.stringify(request('subscriptions/listen', { _meta, notifications: { toolsListChanged: true } })),
    }),
  };
  return () => Object.keys(streams).filter((kind) => streams[kind].isOpen);
}

describe("a token's streams, and no others, end", () => {
  async function withToken(options?) {
    const gateway = await hostedWith({ limits: { heartbeatMs: 100 }, ...options });
    const ada = await signedIn(gateway, 'ada', { expiresIn: '3h' });
    const expiresAt = new Date(Date.now() + 600_000).toISOString();
    const { id, token } = (await ada.send('POST', '/api/tokens', { expiresAt })).body;
    const [own, others] = [
      await openStreams(gateway.url, bearer(gateway.url, token)),
      await openStreams(gateway.url, ada),
    ];
    expect(own()).toHaveLength(4);
    async function expectEnded() {
      await expect.poll(own, { timeout: 30_000 }).toEqual([]);
      expect(others()).toHaveLength(4);
      expect((await bearer(gateway.url, token).send('POST', '/mcp', HELLO, ACCEPT)).status).toBe(401);
    }
    return { gateway, ada, id, expectEnded };
  }

  test('when its user revokes it', async () => {
    const { ada, id, expectEnded } = await withToken({ limits: { heartbeatMs: 600_000 } });
    await ada.send('DELETE', `/api/tokens/${id}`);
    await expectEnded();
  });

  test('when the command line revokes it', async () => {
    const box = sandbox();
    const { id, expectEnded } = await withToken({ data: box.data });
    expect(await box.run(['token', 'revoke', id, '--data', box.data])).toMatchObject({ code: 0 });
    await expectEnded();
  });

  test('when it expires, as do those of a JWT', async () => {
    const { gateway, expectEnded } = await withToken();
    const ofJwt = await openStreams(gateway.url, await signedIn(gateway, 'grace', { expiresIn: '10m' }));
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 601_000, shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    await expectEnded();
    await expect.poll(ofJwt, { timeout: 30_000 }).toEqual([]);
  });
});

test('the streams of a key that the provider withdraws end, without a further request, and no others do', async () => {
  const provider = await providerWith();
  const { url, tokenFor } = await gatewayBehind(provider, { limits: { heartbeatMs: 100 } });
  const signIn = async () => bearer(url, await tokenFor('ada', { scope: 'toolbay:read toolbay:call' }));
  const ofOldKey = await openStreams(url, await signIn());
  await provider.rotateKey();
  const ofNewKey = await openStreams(url, await signIn());
  expect(ofOldKey()).toHaveLength(4);

  provider.withdrawOldKeys();
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 601_000, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  await expect.poll(ofOldKey).toEqual([]);
  expect(ofNewKey()).toHaveLength(4);
});

test('a reload ends the streams of an origin that it drops, and those of JWTs when the secret changes', async () => {
  const [origin, { data }] = ['https://app.example', sandbox()];
  const configOf = (secret, origins) => normaliseOptions({ data, auth: { secret }, origins });
  const gateway = await openGateway(configOf(SECRET, [origin]), { log() {} });
  const server = serve({ fetch: gateway.app.fetch, hostname: '127.0.0.1', port: 0 });
  onTestFinished(async () => void (await gateway.close().then(() => server.close().closeAllConnections())));
  await once(server, 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  const ada = await signedIn({ url }, 'ada');
  const script = bearer(url, (await ada.send('POST', '/api/tokens')).body.token);
  const page = rest(url, { ...ada.headers, origin });
  const [ofJwt, ofToken, ofPage] = await Promise.all([ada, script, page].map((api) => openStreams(url, api)));

  await gateway.reload(configOf(SECRET, []));
  await expect.poll(ofPage).toEqual([]);
  expect(ofJwt()).toHaveLength(4);
  await gateway.reload(configOf(`another ${SECRET}`, []));
  await expect.poll(ofJwt).toEqual([]);
  expect(ofToken()).toHaveLength(4);
});

test.each([
  ['a reload drops its origin', false, ({ reload }) => reload(SECRET, [])],
  ['a reload changes the secret', false, ({ reload, origin }) => reload(`another ${SECRET}`, [origin])],
  ['a reload changes nothing of its own', true, ({ reload, origin }) => reload(SECRET, [origin, 'https://b.example'])],
])('a stream that is being opened while %s: stays open is %s', async (_, staysOpen, change) => {
  const [origin, { data }] = ['https://app.example', sandbox()];
  const configOf = (secret, origins) => normaliseOptions({ data, auth: { secret }, origins });
  const gateway = await openGateway(configOf(SECRET, [origin]), { log() {} });
  onTestFinished(gateway.close);
  const reload = (secret, origins) => gateway.reload(configOf(secret, origins));
  // The body is read once the request has been let in.
  const pull = (controller) => change({ reload, origin }).then(() => controller.close());
  const response = await gateway.app.request('/api/pages', {
    method: 'POST',
    headers: { ...(await signedIn({}, 'ada')).headers, origin },
    body: new ReadableStream({ pull }, { highWaterMark: 0 }),
    duplex: 'half',
  });
  expect(response.status).toBe(200);
  // It is idle only while no stream is open.
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 1000 });
  onTestFinished(() => void vi.useRealTimers());
  expect(gateway.idleMs() === 0).toBe(staysOpen);
});

test('a stream that is being opened while its user is disabled ends', async () => {
  const gateway = await openGateway(normaliseOptions({ data: sandbox().data, auth: { secret: SECRET } }), { log() {} });
  onTestFinished(gateway.close);
  const [ada, root] = [await signedIn({}, 'ada'), await signedIn({}, 'root', { roles: ['admin'] })];
  const { load } = Policies.prototype;
  // It is called once the request has been let in.
  const loading = vi.spyOn(Policies.prototype, 'load').mockImplementationOnce(async function (org) {
    const body = '{"disabled":true}';
    await gateway.app.request('/api/admin/users/ada', { method: 'PATCH', headers: root.headers, body });
    return load.call(this, org);
  });
  onTestFinished(() => loading.mockRestore());
  const response = await gateway.app.request('/api/events', { headers: ada.headers });
  expect(await response.text()).toContain('retry:');
});

test.each(['its user', 'the command line'])(
  "a token's running calls, and no others, end when %s revokes it",
  async (who) => {
    const signals = {};
    const handler = ({ by }, { signal }) => new Promise(() => Object.assign(signals, { [by]: signal }));
    const box = sandbox();
    const limits = { heartbeatMs: who === 'its user' ? 600_000 : 100, drainMs: 1 };
    const gateway = await hostedWith({ tools: [builtin('wait', { handler })], data: box.data, limits });
    const ada = await signedIn(gateway, 'ada');
    const { id, token } = (await ada.send('POST', '/api/tokens')).body;
    const editor = bearer(gateway.url, token);
    const calls = [editor.call('wait', { by: 'rest' }), (await editor.mcp()).call('wait', { by: 'mcp' })];
    ada.call('wait', { by: 'jwt' }).catch(() => {});
    await expect.poll(() => Object.keys(signals)).toHaveLength(3);

    await (who === 'its user'
      ? ada.send('DELETE', `/api/tokens/${id}`)
      : box.run(['token', 'revoke', id, '--data', box.data]));
    expect(await Promise.all(calls)).toMatchObject([{ body: { code: 'cancelled' } }, { isError: true }]);
    expect(signals).toMatchObject({ rest: { aborted: true }, mcp: { aborted: true }, jwt: { aborted: false } });
  },
);

test('the address of an HTTP+SSE session is useless to another user', async () => {
  const gateway = await hostedWith({ tools });
  const [ada, grace] = [await signedIn(gateway, 'ada'), await signedIn(gateway, 'grace')];
  const stream = await follow(gateway.mcpUrl, ada);
  const [, query] = await waitFor(() => /data: ?(\?.*)\n/.exec(stream.text));
  const [id] = new URLSearchParams(query).values();
  expect((await ada.send('POST', `/mcp${query}`, HELLO, ACCEPT)).status).toBe(202);

  const call = request('tools/call', { name: 'whoami' });
  const named = { ...ACCEPT, 'mcp-session-id': id };
  expect((await grace.send('POST', `/mcp${query}`, call, ACCEPT)).status).toBe(404);
  expect((await grace.send('POST', '/mcp', call, named)).status).toBe(404);
  expect((await grace.get('/mcp', named)).status).toBe(404);
  expect((await grace.send('DELETE', '/mcp', undefined, named)).status).toBe(404);

  await ada.send('POST', `/mcp${query}`, { ...call, id: 2 }, ACCEPT);
  await waitFor(() => stream.text.includes('"text":"ada"'));
  expect(stream.text).not.toContain('grace');
});
