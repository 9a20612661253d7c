import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { subscribe } from '../../elements/client/event-stream.js';
import { createClient, GatewayError } from '../../elements/client/index.js';
import { createTransport } from '../../elements/client/transport.js';
import { createTool, signToken } from '../../gateway/index.js';
import { SECRET, startGateway } from '../support/gateway.js';
import { listenOnLoopback } from '../support/servers/loopback.js';
import { startScripted, tool } from '../support/servers/scripted.js';

let cancelled = 0;
const tools = [
  createTool({ name: 'plain', description: 'Answers.', handler: () => 'done' }),
  createTool({ name: 'report', description: 'In a context.', context: 'workflow', handler: () => 'a report' }),
  createTool({
    name: 'slow',
    description: 'Reports progress, and with `wait` never ends.',
    inputSchema: { type: 'object' },
    handler({ wait }, { progress, signal }) {
      progress({ progress: 1, total: 2 });
      return wait ? new Promise((resolve) => signal.addEventListener('abort', () => resolve(++cancelled))) : 'done';
    },
  }),
];
const options = { auth: { secret: SECRET }, allowPrivateAddresses: true, tools };

let gateway: Awaited<ReturnType<typeof startGateway>>;
beforeAll(async () => {
  gateway = await startGateway(options);
});
afterAll(() => gateway.close());

const newToken = () =>
  signToken({ secret: SECRET, user: crypto.randomUUID(), scopes: ['read', 'switch', 'call', 'manage'] });
const newClient = async (more = {}) => createClient({ gateway: gateway.url, token: await newToken(), ...more });

async function serve(listener: Parameters<typeof listenOnLoopback>[0]) {
  const server = await listenOnLoopback(listener);
  onTestFinished(server.close);
  return new URL(server.url).origin;
}

test('a script reads and changes switches, and a stale replace is refused', async () => {
  const client = await newClient();
  const stale = await client.getChoices();
  expect(await client.setTools({ plain: false })).toMatchObject({ revision: 1, tools: { plain: false } });
  expect((await client.listTools({ enabled: true, schemas: true })).tools).toMatchObject([
    { name: 'slow', inputSchema: {} },
  ]);
  await expect(client.replaceChoices(stale)).rejects.toMatchObject({ status: 412 });
  await client.replaceChoices({ choices: [], revision: 1 });
  await client.setGroupTools('webmcp:https://shop.example', { pay: false });
  expect((await client.getGroup('webmcp:https://shop.example')).choices).toMatchObject([{ tool: 'pay' }]);
  expect(await client.setMode('agent')).toMatchObject({ chosenMode: 'agent', enabled: 2 });
  expect(await client.openApi()).toHaveProperty('paths');
  expect(await client.health()).toBeTypeOf('object');
});

test('a script manages its servers and tokens', async () => {
  const client = await newClient();
  const server = await startScripted({ tools: [tool('search')] });
  onTestFinished(server.close);
  await client.addServer({ id: 'My docs?', url: server.url });
  await client.updateServer('My docs?', { title: 'Docs' });
  await client.reconnectServer('My docs?');
  await expect.poll(() => client.getServer('My docs?')).toMatchObject({ title: 'Docs', status: 'ready', tools: 1 });
  await client.removeServer('My docs?');
  expect(await client.listServers()).toEqual([]);

  const { id, token } = await client.createToken({ name: 'editor' });
  expect(await client.listTokens()).toMatchObject([{ id, name: 'editor', scopes: ['read', 'call'] }]);
  await client.revokeToken(id);
  await expect(createClient({ gateway: gateway.url, token }).listTools()).rejects.toMatchObject({ status: 401 });
});

test('a call streams its progress, and aborting it cancels the tool', async () => {
  const client = await newClient();
  const steps = [];
  expect(await client.callTool('slow', {}, { onProgress: (step) => steps.push(step) })).toMatchObject({
    content: [{ text: 'done' }],
  });
  expect(steps).toMatchObject([{ progress: 1, total: 2 }]);
  const abort = new AbortController();
  const call = client.callTool('slow', { wait: true }, { signal: abort.signal, onProgress: () => abort.abort() });
  await expect(call).rejects.toMatchObject({ name: 'AbortError' });
  await expect.poll(() => cancelled).toBe(1);
});

test("a context's tools are there only for a client that names it", async () => {
  expect(await (await newClient({ context: ['other', 'workflow'] })).callTool('report')).toMatchObject({
    content: [{ text: 'a report' }],
  });
  await expect((await newClient()).callTool('report')).rejects.toBeInstanceOf(GatewayError);
});

test('an error carries the problem document, or says what answered in its place', async () => {
  const error = await (await newClient()).getTool('nothing').catch((caught) => caught);
  expect(error).toBeInstanceOf(GatewayError);
  expect(error).toMatchObject({ status: 404, code: error.problem.code, message: error.problem.detail });
  const proxy = await serve((_request, response) => response.writeHead(502).end('<h1>Bad Gateway</h1>'));
  await expect(createClient({ gateway: proxy }).listTools()).rejects.toMatchObject({
    status: 502,
    code: 'bad_response',
  });
  const dead = await serve((_request, response) => response.destroy());
  await expect(createClient({ gateway: dead }).listTools()).rejects.toMatchObject({ status: 0, code: 'unreachable' });
  expect(() => createClient({ gateway: 'localhost:8420' })).toThrow('“localhost:8420” is not');
});

test('requests that are refused together ask for one new token, which never enters a URL', async () => {
  const token = await newToken();
  const asked = [];
  const urls: string[] = [];
  const client = createClient({
    gateway: gateway.url,
    getToken: ({ refresh }) => (asked.push(refresh) > 1 ? token : 'expired'),
    fetch: (url, init) => {
      urls.push(url);
      return fetch(url, init);
    },
  });
  await Promise.all([client.listTools(), client.getChoices(), client.listServers()]);
  expect(asked).toEqual([false, true]);
  expect(urls.join()).not.toContain(token);
});

test('a subscription comes back by itself after the gateway restarts', async () => {
  const first = await startGateway(options);
  const client = createClient({ gateway: first.url, token: await newToken() });
  const heard: string[] = [];
  const stream = client.subscribe({
    open: () => heard.push('open'),
    error: () => heard.push('error'),
    choices: (event) => heard.push(event.chosenMode),
  });
  onTestFinished(stream.close);
  await expect.poll(() => heard).toEqual(['open']);
  await first.close();
  await expect.poll(() => heard.at(-1)).toBe('error');
  onTestFinished((await startGateway({ ...options, port: first.port })).close);
  await expect.poll(() => heard.at(-1)).toBe('open');
  await client.setMode('agent');
  await expect.poll(() => heard.at(-1)).toBe('agent');
});

test('a stream that falls silent is replaced', async () => {
  let streams = 0;
  const silent = await serve((_request, response) => {
    streams++;
    response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
  });
  onTestFinished(subscribe(createTransport({ gateway: silent }), {}, 200).close);
  await expect.poll(() => streams).toBeGreaterThan(1);
});
