// `toolbay stdio` against a server that notes exactly what arrives.
import { Readable } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { readLines } from '../../gateway/kernel/line-reader.js';
import { type Script, startScripted, tool } from '../support/servers/scripted.js';
import { sandbox, waitFor } from './sandbox.js';

const _meta = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientCapabilities': {},
};

async function relayTo(script: Script) {
  const server = await startScripted(script);
  onTestFinished(() => server.close());
  const relay = sandbox().start(['stdio', '--url', server.url]);
  const lines = () => relay.stdout.split('\n').slice(0, -1);
  const send = (message: object | string) =>
    relay.child.stdin.write(
      `${typeof message === 'string' ? message : JSON.stringify({ jsonrpc: '2.0', ...message })}\n`,
    );
  const answer = (id: unknown) =>
    waitFor(() =>
      lines()
        .map((line) => JSON.parse(line))
        .find((message) => message.id === id && !message.method),
    );
  const shakeHands = () => {
    send({ id: 0, method: 'initialize', params: { protocolVersion: '2025-11-25', capabilities: {} } });
    send({ method: 'notifications/initialized' });
  };
  return { server, relay, lines, send, answer, shakeHands };
}

test('messages piped in at once are answered unchanged before it exits, and a bad line costs only itself', async () => {
  const odd = '{"jsonrpc":"2.0",  "id":9007199254740993,"result":{"n":1.0,"s":"\\u00e9"}}';
  const { server, relay, lines, send, shakeHands } = await relayTo({
    on: {
      'tools/call': (_, { response }) => void response.writeHead(200, { 'content-type': 'application/json' }).end(odd),
    },
  });
  shakeHands();
  send('not json');
  send('{"jsonrpc":"2.0","id":9007199254740993,"method":"tools/call","params":{"name":"t"}}');
  relay.child.stdin.end();
  expect(await relay.ended).toBe(0);
  expect(lines()).toEqual([expect.stringContaining('"code":-32700'), expect.stringContaining('serverInfo'), odd]);
  expect(server.received('tools/call')[0].headers).toMatchObject({
    'mcp-session-id': expect.any(String),
    'mcp-protocol-version': '2025-11-25',
  });
});

test("a server's question reaches the client, and the answer goes back", async () => {
  const { lines, send, answer, shakeHands } = await relayTo({
    on: { 'tools/call': async (_, { ask }) => (await ask('roots/list')).result },
  });
  shakeHands();
  send({ id: 1, method: 'tools/call', params: { name: 't' } });
  const question = JSON.parse(await waitFor(() => lines().find((line) => line.includes('roots/list'))));
  send({ id: question.id, result: { roots: [] } });
  expect((await answer(1)).result).toEqual({ roots: [] });
});

test('a lost session is renewed unnoticed, with its subscriptions', async () => {
  let lost: unknown;
  const { server, lines, send, answer, shakeHands } = await relayTo({
    intercept: ({ headers }, response) =>
      Boolean(lost && headers['mcp-session-id'] === lost && response.writeHead(404).end()),
  });
  shakeHands();
  send({ id: 1, method: 'resources/subscribe', params: { uri: 'a://b' } });
  await answer(1);
  lost = server.received('resources/subscribe')[0].headers['mcp-session-id'];
  for (const id of [2, 3]) send({ id, method: 'tools/call', params: { name: 't' } });
  for (const id of [2, 3]) expect(await answer(id)).toHaveProperty('result');
  expect(['initialize', 'resources/subscribe', 'tools/call'].map((method) => server.received(method).length)).toEqual([
    2, 2, 2,
  ]);
  expect(lines().filter((line) => line.includes('serverInfo'))).toHaveLength(1);
});

test.each([
  ['{"code":"unavailable"}', 'result', 2],
  ['A proxy gave up.', 'error', 1],
])('after a 503 that says %s a call has a %s', async (body, outcome, attempts) => {
  let seen = 0;
  const { send, answer } = await relayTo({
    intercept: (_, response) => ++seen === 1 && Boolean(response.writeHead(503).end(body)),
  });
  send({ id: 1, method: 'tools/call', params: { name: 't' } });
  expect(await answer(1)).toHaveProperty(outcome);
  expect(seen).toBe(attempts);
});

test('under 2026-07-28 headers mirror the call, even of a tool that the client never listed', async () => {
  const inputSchema = { type: 'object', properties: { region: { type: 'string', 'x-mcp-header': 'Region' } } };
  const mismatch = '{"jsonrpc":"2.0","id":1,"error":{"code":-32020,"message":"Header mismatch"}}';
  const { server, send, answer } = await relayTo({
    revision: '2026-07-28',
    tools: [tool('query', { inputSchema })],
    intercept: ({ headers }, response) =>
      headers['mcp-method'] === 'tools/call' &&
      !headers['mcp-param-region'] &&
      Boolean(response.writeHead(400).end(mismatch)),
  });
  send({ id: 1, method: 'tools/call', params: { name: 'query', arguments: { region: 'eu' }, _meta } });
  expect(await answer(1)).toHaveProperty('result');
  expect(server.received('tools/call')[0].headers).toMatchObject({
    'mcp-protocol-version': '2026-07-28',
    'mcp-name': 'query',
    'mcp-param-region': 'eu',
  });
});

test.each([
  ['2026-07-28', { _meta }, 0],
  ['2025-11-25', {}, 1],
] as const)(
  'a cancelled call under %s ends at the server and gets no answer',
  async (revision, envelope, notifications) => {
    let closed = false;
    const { server, lines, send, answer } = await relayTo({
      revision,
      on: { 'tools/call': (_, { response }) => void response.on('close', () => (closed = true)) },
    });
    send({ id: 1, method: 'tools/call', params: { name: 't', ...envelope } });
    await waitFor(() => server.received('tools/call').length > 0);
    send({ method: 'notifications/cancelled', params: { requestId: 1 } });
    await waitFor(() => closed);
    send({ id: 2, method: 'tools/list', params: envelope });
    await answer(2);
    expect(lines()).toHaveLength(1);
    expect(server.received('notifications/cancelled')).toHaveLength(notifications);
  },
);

test('lines are whole however they are cut, and one that is too long is dropped alone', async () => {
  const bytes = Buffer.from('é1\r\n\n0123456789\nlast');
  const lines = [];
  for await (const line of readLines(Readable.from([...bytes].map((byte) => Buffer.of(byte))), 8)) lines.push(line);
  expect(lines).toEqual(['é1', null, 'last']);
});
