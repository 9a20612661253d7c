import { expect, test } from 'vitest';
import { scripted, stage } from './stage.js';
import { startUnsteady, TRANSPORTS } from './unsteady.js';

const refusal = (id, code, message) => JSON.stringify({ jsonrpc: '2.0', id, error: { code, message } });

test.each([
  ['404', 404, () => ''],
  ["the SDK's 404", 404, () => refusal(null, -32001, 'Session not found')],
  ["the SDK examples' 400", 400, () => refusal(null, -32000, 'Bad Request: No valid session ID provided')],
  ['a 400 that names the request', 400, (id) => refusal(id, -32000, 'Bad Request: No valid session ID provided')],
  ['a 400 from a restarted transport', 400, () => refusal(null, -32000, 'Bad Request: Server not initialized')],
  ['a 400 in plain text', 400, () => 'Invalid or missing session ID'],
])('a session that has expired with %s is renewed once, unnoticed', async (_, status, body) => {
  const ran = [];
  let expired: string | undefined;
  const server = await scripted({
    on: {
      'tools/call'({ arguments: { word } }, { id, response }) {
        const session = response.req.headers['mcp-session-id'];
        expired ??= session;
        if (session === expired) return void response.writeHead(status).end(body(id));
        ran.push(word);
        return { content: [{ type: 'text', text: word }] };
      },
    },
  });
  const gateway = await stage({ mcpServers: { a: { url: server.url } } });
  await gateway.ready('a');
  const words = ['a', 'b', 'c', 'd', 'e'];
  const answers = await Promise.all(words.map((word) => gateway.call('a__work', { word })));
  expect(answers.map(({ text }) => text)).toEqual(words);
  expect(ran.sort()).toEqual(words);
  expect(server.received('initialize')).toHaveLength(2);
  expect(gateway.logs.filter(({ level }) => level === 'warn' || level === 'error')).toEqual([]);
});

test.each([404, 400])('an HTTP+SSE session that has expired with %i is renewed unnoticed', async (status) => {
  const server = await startUnsteady('a', 'sse');
  const gateway = await stage({ mcpServers: { a: server.config } });
  await gateway.ready('a');
  await gateway.call('a__forget', { status });
  expect((await gateway.call('a__echo', { word: 'hi' })).text).toBe('a heard hi');
  expect(server.noted('call')).toEqual(['forget', 'hi']);
  expect(server.noted('initialize')).toHaveLength(2);
});

test('the first call after a server has restarted works', async () => {
  const server = await startUnsteady('a', 'http');
  const gateway = await stage({ mcpServers: { a: server.config } });
  await gateway.ready('a');
  await server.kill();
  await server.heal();
  expect((await gateway.call('a__echo', { word: 'hi' })).text).toBe('a heard hi');
});

const startStream = (response) => response.writeHead(200, { 'content-type': 'text/event-stream' });

test.each([
  ['a closed connection', (response) => response.destroy()],
  ['a stream that ends early', (response) => startStream(response).end(': bye\n\n')],
  ['half an answer', (response) => response.writeHead(200).end('{"jsonrpc":"2.0","id":')],
  ['a 500', (response) => response.writeHead(500).end('Session store failed')],
  ['a 503', (response) => response.writeHead(503, { 'retry-after': '0' }).end()],
  ['a 303', (response) => response.writeHead(303, { location: '/mcp' }).end()],
  [
    "the tool's own 400",
    (response, id) => response.writeHead(400).end(refusal(id, -32000, 'The browser session crashed')),
  ],
  ["the tool's own 404", (response, id) => response.writeHead(404).end(refusal(id, -32602, 'No such order'))],
])('a call that ends with %s may have run, so it is not sent again', async (_, end) => {
  const server = await scripted({ on: { 'tools/call': (_, { id, response }) => void end(response, id) } });
  const gateway = await stage({ mcpServers: { a: { url: server.url } } });
  await gateway.ready('a');
  expect((await gateway.call('a__work')).status).toBe(502);
  await gateway.close();
  expect(server.received('tools/call')).toHaveLength(1);
});

test('a server that forgets every session gets a call twice at most, and its group says so', async () => {
  let forgets = false;
  const forget =
    (result) =>
    (_, { response }) =>
      forgets ? void response.writeHead(404).end() : result;
  const tools = [{ name: 'work', inputSchema: { type: 'object' } }];
  const on = { 'tools/list': forget({ tools }), 'prompts/list': forget({ prompts: [] }), 'tools/call': forget() };
  const server = await scripted({ on });
  const gateway = await stage({ mcpServers: { a: { url: server.url } } });
  await gateway.ready('a');
  forgets = true;
  expect((await gateway.call('a__work')).status).toBe(502);
  expect(server.received('tools/call').length).toBeLessThanOrEqual(2);
  await expect.poll(() => gateway.group('a')).toMatchObject({ error: 'The server keeps forgetting its session.' });
});

test('an answer that cannot be read fails its call at once, and its stream is let go', async () => {
  let isClosed = false;
  const server = await scripted({
    on: {
      'tools/call'(_, { id, response }) {
        response.on('close', () => {
          isClosed = true;
        });
        startStream(response).write(`id: 1\ndata: {"jsonrpc":"2.0","id":${id},"result":7}\n\n`);
      },
    },
  });
  const gateway = await stage({ mcpServers: { a: { url: server.url } } });
  await gateway.ready('a');
  expect((await gateway.call('a__work')).detail).toBe("a: The server's answer is not a valid JSON-RPC response.");
  await expect.poll(() => isClosed).toBe(true);
});

test.each(TRANSPORTS)('over %s, progress lets a call run long, and silence times it out', async (transport) => {
  const server = await startUnsteady('a', transport);
  const gateway = await stage({ mcpServers: { a: { ...server.config, timeoutMs: 2000 } } });
  await gateway.ready('a');
  const [long, silent] = await Promise.all([gateway.call('a__work', { steps: 50, ms: 50 }), gateway.call('a__hang')]);
  expect(long.text).toBe('done');
  expect(silent).toMatchObject({ status: 504, detail: 'a: The server gave no answer for 2 s.' });
  await expect.poll(() => server.noted('cancelled')).toHaveLength(1);
  expect(server.noted('call').sort()).toEqual(['hang', 'work']);
  expect(server.noted('initialize')).toHaveLength(1);
});

test('a server that is down is tried ever less often, and comes back by itself', async () => {
  const attempts = [];
  const server = await scripted({
    on: {
      initialize(_, { response }) {
        if (attempts.push(performance.now()) <= 3) return void response.writeHead(403).end();
        return { protocolVersion: '2025-11-25', capabilities: { tools: {} } };
      },
    },
  });
  const gateway = await stage({ mcpServers: { a: { url: server.url } } });
  await gateway.ready('a');
  for (const [index, least] of [240, 490, 990].entries()) {
    expect(attempts[index + 1] - attempts[index]).toBeGreaterThan(least);
  }
  const news = gateway.logs.filter(({ message }) => message.startsWith('A server'));
  expect(news.map(({ message }) => message)).toEqual(['A server is not available', 'A server is back']);
});
