import { setImmediate as nextTurn } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { CURRENT } from '../support/servers/revisions.js';
import { startScripted, tool } from '../support/servers/scripted.js';
import { says } from '../support/servers/workshop-tools.js';
import { notices } from './pinned-client.js';
import { KINDS, stage } from './stage.js';

const RESULT = says('größe 😀');
const EVENTS = 'text/event-stream';
const pretty = (reply, end) =>
  JSON.stringify(reply, null, 2).replace(/^/gm, 'data: ').replaceAll('\n', end) + end + end;

describe.each(KINDS)("a %s server's answer is understood", (revision) => {
  test.each([
    ['over several data lines', EVENTS, (reply) => pretty(reply, '\n')],
    ['with CRLF line ends', EVENTS, (reply) => pretty(reply, '\r\n')],
    ['after a byte order mark', EVENTS, (reply) => `\ufeff${pretty(reply, '\n')}`],
    [
      'after comments and empty events',
      EVENTS,
      (reply) => `: hi\n\nid: 1\ndata:\n\nevent: message\n${pretty(reply, '\n')}`,
    ],
    ['after an event of another type', EVENTS, (reply) => `event: ping\ndata: tick\n\n${pretty(reply, '\n')}`],
    ['with a charset', 'Text/Event-Stream; charset=utf-8', (reply) => `data:${JSON.stringify(reply)}\n\n`],
    ['as indented JSON', 'application/json; charset=utf-8', (reply) => JSON.stringify(reply, null, 2)],
    ['as a batch of one', 'application/json', (reply) => JSON.stringify([reply])],
  ])('%s, one byte at a time', async (_, type, format) => {
    async function write(_, { id, response }) {
      response.writeHead(200, { 'content-type': type });
      for (const byte of Buffer.from(format({ jsonrpc: '2.0', id, result: RESULT }))) {
        response.write(Buffer.of(byte));
        await nextTurn();
      }
      response.end();
    }
    const { connect } = await stage({ s: { revision, tools: [tool('t')], on: { 'tools/call': write } } });
    expect(await (await connect()).call('s__t')).toEqual(RESULT);
  });
});

test('progress that comes in one piece with the result still arrives, and first', async () => {
  function write({ _meta: { progressToken } }, { id, response }) {
    const progress = { jsonrpc: '2.0', method: 'notifications/progress', params: { progressToken, progress: 1 } };
    const events = [progress, { jsonrpc: '2.0', id, result: RESULT }].map((message) => pretty(message, '\n'));
    response.writeHead(200, { 'content-type': EVENTS }).end(events.join(''));
  }
  const { connectOfficial } = await stage({ s: { tools: [tool('t')], on: { 'tools/call': write } } });
  const client = await connectOfficial('2025-11-25');
  await client.call('s__t', 'mine');
  expect(client.heard.filter(({ method }) => !method?.endsWith('list_changed'))).toMatchObject([
    { params: { progressToken: 'mine', progress: 1 } },
    { result: RESULT },
  ]);
});

test.each(['before', 'after'])(
  'a client whose connection broke gets its answer when it is back %s the call ends',
  async (when) => {
    let finish = () => {};
    async function work({ _meta: { progressToken } }, { notify }) {
      notify('notifications/progress', { progressToken, progress: 1 });
      await new Promise<void>((resolve) => {
        finish = resolve;
      });
      return RESULT;
    }
    const { connect, servers } = await stage({ s: { tools: [tool('t')], on: { 'tools/call': work } } });
    const [client, other] = [await connect(), await connect()];
    const connection = new AbortController();
    const params = { name: 's__t', _meta: { progressToken: 1 } };
    client.request('tools/call', params, { id: 'long', signal: connection.signal }).catch(() => {});
    await expect.poll(() => client.lastEventId).toBeDefined();
    const lastSeen = client.lastEventId;
    connection.abort();

    expect(await other.resume(lastSeen)).toEqual([]);
    if (when === 'after') {
      finish();
      await client.result('ping');
    }
    const rest = client.resume(lastSeen);
    await expect.poll(() => client.lastEventId).not.toBe(lastSeen);
    finish();
    expect(await rest).toMatchObject([{ id: 'long', result: RESULT }]);
    expect(await client.resume(lastSeen)).toEqual([]);
    expect(servers.s.received('tools/call')).toHaveLength(1);
  },
);

describe.each(KINDS)('a %s client', (revision) => {
  test('sends a large argument whole, and gets 413 past the limit', async () => {
    const requestBytes = 6 * 2 ** 20;
    const { connect, servers } = await stage({ s: { tools: [tool('t')] } }, { limits: { requestBytes } });
    const client = await connect({ revision });
    await client.call('s__t', { file: 'a'.repeat(requestBytes - 1000) });
    const params = { name: 's__t', arguments: { file: 'a'.repeat(requestBytes) } };
    expect(await client.post({ jsonrpc: '2.0', id: 9, method: 'tools/call', params })).toMatchObject({ status: 413 });
    const sizes = servers.s.received('tools/call').map(({ params }) => params.arguments.file.length);
    expect(sizes).toEqual([requestBytes - 1000]);
  });
});

test('a silent call keeps its connection alive until it answers', async () => {
  let finish = () => {};
  const finished = new Promise<void>((resolve) => {
    finish = resolve;
  });
  const on = { 'tools/call': () => finished.then(() => RESULT) };
  const { gateway } = await stage({ s: { tools: [tool('t')], on } }, { limits: { heartbeatMs: 100 } });
  const response = await fetch(gateway.mcpUrl, {
    method: 'POST',
    headers: { 'content-type': 'application/json', accept: `application/json, ${EVENTS}` },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 's__t' } }),
  });
  let body = '';
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    body += chunk;
    if (body.match(/^:/gm)?.length >= 3) finish();
  }
  expect(body).toContain(JSON.stringify(RESULT));
});

describe('a 2025-03-26 batch', () => {
  const request = (id, method, params = {}) => ({ jsonrpc: '2.0', id, method, params });

  test('gets one response for each request, whichever fail', async () => {
    const { connect } = await stage({ s: { tools: [tool('a'), tool('b')] } });
    const client = await connect({ revision: '2025-03-26' });
    const { responses } = await client.post([
      request(1, 'tools/call', { name: 's__a' }),
      { jsonrpc: '2.0', method: 'notifications/roots/list_changed' },
      request('1', 'tools/call', { name: 's__b' }),
      request(2, 'no/such/method'),
      request(3, 'ping'),
    ]);
    const byId = new Map(responses.map((response) => [response.id, response.result ?? response.error.code]));
    expect(responses).toHaveLength(4);
    expect(byId).toEqual(
      new Map<unknown, unknown>([
        [1, says('a')],
        ['1', says('b')],
        [2, -32601],
        [3, {}],
      ]),
    );
  });

  test('of notifications is accepted, and an empty one is refused', async () => {
    const client = await (await stage({})).connect({ revision: '2025-03-26' });
    const notification = { jsonrpc: '2.0', method: 'notifications/roots/list_changed' };
    expect(await client.post([notification, notification])).toEqual({ status: 202, responses: [] });
    expect(await client.post([])).toMatchObject({ status: 400, responses: [{ error: { code: -32600 } }] });
  });

  test('from a server is taken apart', async () => {
    function write({ _meta: { progressToken } }, { id, response }) {
      const progress = { jsonrpc: '2.0', method: 'notifications/progress', params: { progressToken, progress: 1 } };
      response
        .writeHead(200, { 'content-type': EVENTS })
        .end(pretty([progress, { jsonrpc: '2.0', id, result: RESULT }], '\n'));
    }
    const { connect } = await stage({ s: { revision: '2025-03-26', tools: [tool('t')], on: { 'tools/call': write } } });
    const client = await connect();
    expect(await client.call('s__t', {}, { _meta: { progressToken: 1 } })).toEqual(RESULT);
    expect(notices(client.heard, 'progress')).toEqual([{ progressToken: 1, progress: 1 }]);
  });
});

describe('an argument marked x-mcp-header', () => {
  const mirrored = (type, name) => ({ type, 'x-mcp-header': name });
  const properties = {
    region: mirrored('string', 'Region'),
    absent: mirrored('string', 'Absent'),
    options: { type: 'object', properties: { dry: mirrored('boolean', 'Dry'), rows: mirrored('integer', 'Rows') } },
  };
  const script = {
    revision: CURRENT,
    tools: [tool('größe', { inputSchema: { type: 'object', properties } })],
  } as const;
  const encoded = (text) => `=?base64?${Buffer.from(text).toString('base64')}?=`;

  describe.each(KINDS)('from an official %s client', (revision) => {
    test.each([
      ['us-west1', 'us-west1'],
      ...['世界', ' padded ', 'two\r\nlines', '=?base64?literal?='].map((value) => [value, encoded(value)]),
    ])('reaches the server as a header too: %j', async (region, header) => {
      const { connectOfficial, servers } = await stage({ s: script });
      const { sdk } = await connectOfficial(revision);
      const [{ name }] = (await sdk.listTools()).tools;
      await sdk.callTool({ name, arguments: { region, options: { dry: false, rows: -7 } } });
      const [{ headers }] = servers.s.received('tools/call');
      expect(Object.fromEntries(Object.entries(headers).filter(([name]) => name.startsWith('mcp-')))).toEqual({
        'mcp-protocol-version': CURRENT,
        'mcp-method': 'tools/call',
        'mcp-name': encoded('größe'),
        'mcp-param-region': header,
        'mcp-param-dry': 'false',
        'mcp-param-rows': '-7',
      });
    });
  });

  test('is refused when its header says something else, and the server hears nothing', async () => {
    const { connect, servers } = await stage({ s: script });
    const client = await connect({ revision: CURRENT });
    const params = { name: (await client.names())[0], arguments: { region: 'eu' } };
    const { error } = await client.request('tools/call', params, { headers: { 'mcp-param-region': 'us' } });
    expect(error.code).toBe(-32020);
    expect(servers.s.received('tools/call')).toEqual([]);
  });

  test('with a name that is no header is sent in the body alone', async () => {
    const odd = tool('odd', { inputSchema: { type: 'object', properties: { a: mirrored('string', 'A\r\nB') } } });
    const { connect, servers } = await stage({ s: { revision: CURRENT, tools: [odd] } });
    expect(await (await connect()).call('s__odd', { a: 'value' })).toEqual(says('odd'));
    expect(Object.values(servers.s.received('tools/call')[0].headers)).not.toContain('value');
  });
});

describe.each(KINDS)('a %s server that redirects', (revision) => {
  const headers = { Authorization: 'Bearer secret-1', 'X-Api-Key': 'secret-2' };
  const redirect = (status, location) => (request, response) => {
    if (request.url !== '/mcp') return false;
    response.writeHead(status, { location: location() }).end();
    return true;
  };

  test.each([307, 308])('with %i to its own origin works, with its headers', async (status) => {
    const intercept = redirect(status, () => '/mcp/');
    const { connect, servers } = await stage({ s: { revision, tools: [tool('t')], intercept, config: { headers } } });
    expect(await (await connect()).call('s__t')).toEqual(says('t'));
    expect(servers.s.received('tools/call')).toMatchObject([{ headers: { 'x-api-key': 'secret-2' } }]);
  });

  test('to another origin gives that origin none of its headers', async () => {
    const seen = [];
    const elsewhere = await startScripted({
      revision,
      tools: [tool('t')],
      intercept: (request) => !seen.push(request.headers),
    });
    onTestFinished(() => elsewhere.close());
    const { connect } = await stage({ s: { intercept: redirect(307, () => elsewhere.url), config: { headers } } });
    expect(await (await connect()).names()).toEqual(['s__t']);
    expect(JSON.stringify(seen)).not.toContain('secret');
  });

  test('in a circle shows that as its error', async () => {
    const { connect, group } = await stage({ s: { revision, intercept: redirect(307, () => '/mcp') } });
    expect(await (await connect()).names()).toEqual([]);
    expect(await group('s')).toMatchObject({ status: 'error', error: expect.stringMatching(/redirect/i) });
  });
});
