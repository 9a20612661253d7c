import { describe, expect, onTestFinished, test } from 'vitest';
import { RawClient } from '../fidelity/raw-client.js';
import { CURRENT } from '../support/servers/revisions.js';
import { builtin, gatewayWith, hostedWith, rest, serverWith, signedIn } from './rest.js';

/** A tool that reports once, and then waits to be released or cancelled. */
function slowTool() {
  const calls = [];
  const tool = builtin('slow', {
    handler: (_args, { signal, progress }) =>
      new Promise((release) => {
        calls.push({ signal, release });
        progress({ progress: 1, total: 2, message: 'Half way' });
      }),
  });
  return { tool, calls };
}

test('a call can stream its progress before its result', async () => {
  const { tool, calls } = slowTool();
  const stream = await rest((await gatewayWith({ tools: [tool] })).url).stream('/api/tools/slow/call', {
    method: 'POST',
  });
  await expect.poll(() => stream.named('progress')).toEqual([{ progress: 1, total: 2, message: 'Half way' }]);
  calls[0].release({ done: true });
  await stream.ended;
  expect(stream.events.at(-1)).toMatchObject({ event: 'result', data: { structuredContent: { done: true } } });
});

test.each(['application/json', 'text/event-stream'])(
  'disconnecting from a call that accepts %s cancels it',
  async (accept) => {
    const { tool, calls } = slowTool();
    const { url } = await gatewayWith({ tools: [tool] });
    const abort = new AbortController();
    fetch(`${url}/api/tools/slow/call`, { method: 'POST', headers: { accept }, signal: abort.signal }).catch(() => {});
    await expect.poll(() => calls).toHaveLength(1);
    abort.abort();
    await expect.poll(() => calls[0].signal.aborted).toBe(true);
  },
);

test('wrong arguments never reach a handler, and a throw becomes an error result', async () => {
  const inputSchema = { type: 'object', properties: { count: { type: 'integer' } }, required: ['count'] };
  const handler = ({ count }) => {
    throw new Error(`Got ${count}`);
  };
  const api = rest((await gatewayWith({ tools: [builtin('count', { inputSchema, handler })] })).url);
  expect((await api.call('count', { count: 'x' })).body).toMatchObject({
    isError: true,
    content: [{ text: expect.stringMatching(/Invalid arguments[\s\S]*count/) }],
  });
  expect((await api.call('count', { count: 3 })).body).toEqual({
    isError: true,
    content: [{ type: 'text', text: 'Got 3' }],
  });
});

test("a server's error is a 502 that carries it, and its silence a 504", async () => {
  const error = { code: -32602, message: 'No such page', data: { page: 9 } };
  const call = ({ name }) => (name === 'refuse' ? Promise.reject({ error }) : undefined);
  const { url } = await serverWith(['refuse', 'ignore'], { on: { 'tools/call': call } });
  const api = rest((await gatewayWith({ mcpServers: { patient: { url }, hasty: { url, timeoutMs: 50 } } })).url);
  await api.catalog();
  expect(await api.call('patient__refuse')).toMatchObject({ status: 502, body: { code: 'upstream_error', error } });
  expect(await api.call('hasty__ignore')).toMatchObject({ status: 504, body: { code: 'upstream_timeout' } });
});

describe("a user's calls", () => {
  test('are refused past the number in flight, on REST and /mcp, while other users go on', async () => {
    const { tool, calls } = slowTool();
    const gateway = await hostedWith({ tools: [tool, builtin('quick')], limits: { callsInFlight: 1 } });
    const [ada, bob] = [await signedIn(gateway, 'ada'), await signedIn(gateway, 'bob')];
    const running = ada.call('slow');
    await expect.poll(() => calls).toHaveLength(1);

    const viaMcp = ada.send('POST', '/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'quick' } });
    const streamed = ada.send('POST', '/api/tools/quick/call', {}, { accept: 'text/event-stream' });
    for (const refused of [await ada.call('quick'), await viaMcp, await streamed]) {
      expect([refused.status, refused.headers.get('retry-after')]).toEqual([429, '1']);
      expect(refused.text).toContain('limits.callsInFlight');
    }
    expect((await bob.call('quick')).status).toBe(200);
    calls[0].release('done');
    await running;
    expect((await ada.call('quick')).status).toBe(200);
  });

  test('are refused past their rate, and allowed again later', async () => {
    const ada = await signedIn(await hostedWith({ tools: [builtin('quick')], limits: { callsPerSecond: 1 } }), 'ada');
    const statuses = (await Promise.all(Array.from({ length: 30 }, () => ada.call('quick')))).map(
      ({ status }) => status,
    );
    expect(new Set(statuses)).toEqual(new Set([200, 429]));
    await expect.poll(async () => (await ada.call('quick')).status).toBe(200);
  });
});

test('a tool that is switched off while its question is open is not called again with the answer', async () => {
  const inputRequests = { sure: { method: 'roots/list' } };
  const on = { 'tools/call': () => ({ resultType: 'input_required', inputRequests }) };
  const server = await serverWith(['wipe'], { revision: CURRENT, on });
  const gateway = await gatewayWith({ mcpServers: { disk: { url: server.url } } });
  const answer = async () => (await rest(gateway.url).set({ disk__wipe: false })) && { result: { roots: [] } };
  const client = await RawClient.connect(gateway.mcpUrl, { capabilities: { roots: {} }, answer });
  onTestFinished(() => client.close());
  expect((await client.call('disk__wipe')).content[0].text).toContain('is switched off');
  expect(server.received('tools/call')).toHaveLength(1);
});

test("a batch's answers together are bounded, and one that does not fit says so", async () => {
  const tools = [builtin('big', { handler: () => 'x'.repeat(4000) })];
  const gateway = await gatewayWith({ tools, limits: { resultBytes: 10_000 } });
  const batch = [1, 2, 3].map((id) => ({ jsonrpc: '2.0', id, method: 'tools/call', params: { name: 'big' } }));
  const { body } = await rest(gateway.url).send('POST', '/mcp', batch);
  expect(body.filter(({ result }) => result)).toHaveLength(2);
  expect(body.find(({ error }) => error).error.message).toContain('limits.resultBytes');
});
