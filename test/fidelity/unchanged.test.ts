import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { exact } from '../support/servers/exact-json.js';
import { tool } from '../support/servers/scripted.js';
import { says } from '../support/servers/workshop-tools.js';
import { notices } from './pinned-client.js';
import { bare, KIND_PAIRS, KINDS, stage } from './stage.js';

const BIG = exact('9007199254740993');
const NUMBERS = {
  big: BIG,
  negative: exact('-9223372036854775807'),
  huge: exact('123456789012345678901234567890'),
  decimal: exact('0.12345678901234567890123'),
  digitsInText: 'id 9007199254740993, "quoted" \\',
};
const EXTRAS = { _meta: { 'example.com/trace': { hops: [1, null] } }, 'x-unknown': { kept: [true, '检索'] } };
const ICONS = [{ src: 'data:image/png;base64,AAAA', mimeType: 'image/png', sizes: ['16x16'], theme: 'dark' }];
const SCHEMA = {
  $schema: 'https://json-schema.org/draft/2020-12/schema',
  type: 'object',
  $defs: { id: { type: 'integer', maximum: exact('18446744073709551615'), 'x-unit': 'row' } },
  properties: { id: { $ref: '#/$defs/id' }, either: { oneOf: [{ const: null }, { type: 'string' }] } },
  additionalProperties: true,
};
const TOOL = {
  name: 'find',
  title: 'Find',
  description: 'Line one.\nLine two, with "quotes", \u2028 and 😀.',
  icons: ICONS,
  inputSchema: SCHEMA,
  outputSchema: SCHEMA,
  annotations: { title: 'Finder', readOnlyHint: true, openWorldHint: false, futureHint: 'yes' },
  ...EXTRAS,
};
const annotations = { audience: ['user'], priority: 0.5, lastModified: '2026-01-01T00:00:00Z' };
const CONTENT = [
  { type: 'text', text: 'NUL \u0000, a lone surrogate \ud800, CRLF \r\n\r\ndata: x', annotations, ...EXTRAS },
  { type: 'image', data: 'AAAA', mimeType: 'image/png', annotations, ...EXTRAS },
  { type: 'audio', data: 'BBBB', mimeType: 'audio/wav', ...EXTRAS },
  { type: 'resource_link', uri: 'file:///a%20b.txt', name: 'a b', size: BIG, icons: ICONS, ...EXTRAS },
  { type: 'resource', resource: { uri: 'file:///b.bin', blob: 'CCCC', ...EXTRAS } },
  { type: 'hologram', frames: 3 },
];

describe.each(KIND_PAIRS)('between a $client client and a $server server', ({ client: revision, server }) => {
  async function connect(script) {
    const { connect, servers } = await stage({ s: { revision: server, tools: [TOOL], ...script } });
    return { client: await connect({ revision }), upstream: servers.s };
  }

  test('a tool, a prompt, a resource and a template are listed whole, and only names change', async () => {
    const prompt = { name: 'plan', title: 'Plan', icons: ICONS, arguments: [{ name: 'a', ...EXTRAS }], ...EXTRAS };
    const resource = { uri: 'file:///a', name: 'a', size: BIG, annotations, ...EXTRAS };
    const template = { uriTemplate: 'file:///t/{+path}', name: 't', icons: ICONS, ...EXTRAS };
    const { client } = await connect({ prompts: [prompt], resources: [resource], resourceTemplates: [template] });
    expect(await client.list('tools')).toEqual([{ ...TOOL, name: 's__find' }]);
    expect(await client.list('prompts')).toEqual([{ ...prompt, name: 's__plan' }]);
    expect(await client.list('resources')).toEqual([resource]);
    expect(await client.list('resourceTemplates')).toEqual([template]);
  });

  test.each([
    ['every kind of content', { content: CONTENT, structuredContent: NUMBERS, isError: false, ...EXTRAS }],
    ['a failure', { content: CONTENT, isError: true, ...EXTRAS }],
    ['structured content that breaks its own schema', { content: [], structuredContent: { id: 'seven' } }],
  ])('a result with %s arrives unchanged', async (_, result) => {
    const { client } = await connect({ on: { 'tools/call': () => result } });
    expect(bare(await client.call('s__find'))).toEqual(result);
  });

  test('a prompt, a resource and a completion arrive unchanged', async () => {
    const prompt = { description: 'd', messages: CONTENT.map((content) => ({ role: 'user', content })), ...EXTRAS };
    const resource = { contents: [{ uri: 'file:///a', text: 'a', size: BIG, ...EXTRAS }], ...EXTRAS };
    const completion = { completion: { values: ['a'], total: BIG, hasMore: true }, ...EXTRAS };
    const { client, upstream } = await connect({
      prompts: [{ name: 'plan' }],
      resources: [{ uri: 'file:///a', name: 'a' }],
      on: { 'prompts/get': () => prompt, 'resources/read': () => resource, 'completion/complete': () => completion },
    });
    expect(bare(await client.result('prompts/get', { name: 's__plan', arguments: { a: '1' } }))).toEqual(prompt);
    expect(bare(await client.result('resources/read', { uri: 'file:///a' }))).toEqual(resource);
    const asked = { argument: { name: 'a', value: '' }, context: { arguments: { b: '2' } } };
    const ref = { type: 'ref/prompt', name: 's__plan' };
    expect(bare(await client.result('completion/complete', { ref, ...asked }))).toEqual(completion);
    expect(upstream.received('prompts/get')).toMatchObject([{ params: { name: 'plan', arguments: { a: '1' } } }]);
    expect(upstream.received('completion/complete')).toMatchObject([{ params: { ref: { name: 'plan' }, ...asked } }]);
  });

  test('arguments, _meta and unknown parameters reach the server unchanged', async () => {
    const { client, upstream } = await connect({});
    const args = { ...NUMBERS, nested: [[NUMBERS]], ...JSON.parse('{"__proto__": {"a": 1}, "constructor": null}') };
    const _meta = { traceparent: '00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01', 'example.com/n': BIG };
    await client.call('s__find', args, { _meta, 'x-unknown': [1] });
    const [{ params }] = upstream.received('tools/call');
    expect(JSON.stringify(params.arguments)).toBe(JSON.stringify(args));
    expect(params).toMatchObject({ name: 'find', _meta, 'x-unknown': [1] });
  });

  test('any JSON makes the round trip', async () => {
    const { client } = await connect({
      on: { 'tools/call': (params) => ({ content: [], structuredContent: params.arguments }) },
    });
    const long = fc.bigInt({ min: 10n ** 16n, max: 10n ** 40n }).map((digits) => exact(String(digits)));
    const leaf = fc.oneof(long, fc.integer(), fc.string({ unit: 'binary' }), fc.boolean(), fc.constant(null));
    const json = fc.object({ values: [leaf], key: fc.string({ unit: 'binary' }), maxDepth: 3 });
    await fc.assert(
      fc.asyncProperty(json, async (value) => {
        const { structuredContent } = await client.call('s__find', value);
        expect(JSON.stringify(structuredContent)).toBe(JSON.stringify(value));
      }),
      { seed: 1, numRuns: 40 },
    );
  });

  test.each([-32602, -32603, -32002, 4711])('the error %i keeps its code, message and data', async (code) => {
    const error = { code, message: 'No such row', data: { ...NUMBERS, list: [null] } };
    const fail = () => Promise.reject({ error });
    const { client } = await connect({ prompts: [{ name: 'plan' }], on: { 'tools/call': fail, 'prompts/get': fail } });
    expect((await client.request('tools/call', { name: 's__find' })).error).toEqual(error);
    expect((await client.request('prompts/get', { name: 's__plan' })).error).toEqual(error);
  });

  test('ids and progress tokens come back as they were sent', async () => {
    const { client } = await connect({
      on: {
        'tools/call'({ _meta }, { notify }) {
          notify('notifications/progress', { progressToken: _meta.progressToken, progress: BIG, ...EXTRAS });
          return says('done');
        },
      },
    });
    const ids = [0, -1, '', '7', 'é"\n', BIG];
    for (const id of ids) {
      const response = await client.request('tools/call', { name: 's__find', _meta: { progressToken: id } }, { id });
      expect(response).toMatchObject({ id, result: says('done') });
    }
    expect(notices(client.heard, 'progress')).toEqual(
      ids.map((progressToken) => ({ progressToken, progress: BIG, ...EXTRAS })),
    );
  });
});

describe.each(KINDS)('a %s client', (revision) => {
  test('gets a result of 32 MB whole, as JSON and as an event', async () => {
    const data = 'QUJD'.repeat(8 * 2 ** 20);
    const { connect } = await stage({
      s: {
        revision,
        tools: [tool('json'), tool('event')],
        on: {
          'tools/call'({ name }, { notify }) {
            if (name === 'event') notify('notifications/message', { level: 'debug', data: 'opens a stream' });
            return { content: [{ type: 'image', mimeType: 'image/png', data }] };
          },
        },
      },
    });
    const client = await connect({ revision });
    for (const name of ['s__json', 's__event']) {
      // Compared here, because a failing `toBe` would print both.
      expect((await client.call(name)).content[0].data === data).toBe(true);
    }
  });
});

test("a server's question and the client's answer or refusal pass unchanged", async () => {
  const question = { messages: [{ role: 'user', content: CONTENT[0] }], maxTokens: 9, metadata: NUMBERS, ...EXTRAS };
  const replies = [
    { result: { role: 'assistant', model: 'm', content: CONTENT[1], usage: NUMBERS, ...EXTRAS } },
    { error: { code: -1, message: 'The user said no', data: NUMBERS } },
  ];
  const got = [];
  const { connect } = await stage({
    s: {
      tools: [tool('ask')],
      on: {
        async 'tools/call'(_, { ask }) {
          const { result, error } = await ask('sampling/createMessage', question);
          got.push(result ? { result } : { error });
          return says('done');
        },
      },
    },
  });
  const client = await connect({ capabilities: { sampling: {} }, answer: () => replies[got.length] });
  await client.call('s__ask');
  await client.call('s__ask');
  expect(client.heard.filter((message) => 'id' in message).map(({ params }) => params)).toEqual([question, question]);
  expect(got).toEqual(replies);
});

test("a 2026-07-28 server's URL elicitation reaches an earlier client with the id that it requires", async () => {
  const params = { mode: 'url', message: 'Sign in', url: 'https://example.com/sign-in' };
  const ask = {
    resultType: 'input_required',
    inputRequests: { a: { method: 'elicitation/create', params } },
    requestState: 'x',
  };
  const on = {
    'tools/call': ({ inputResponses, requestState }) =>
      inputResponses ? says(requestState + inputResponses.a.action) : ask,
  };
  const { connect } = await stage({ s: { revision: '2026-07-28', tools: [tool('ask')], on } });
  const client = await connect({
    capabilities: { elicitation: { url: {} } },
    answer: () => ({ result: { action: 'accept' } }),
  });
  expect(await client.call('s__ask')).toEqual(says('xaccept'));
  expect(client.heard.find((message) => 'id' in message).params).toEqual({
    ...params,
    elicitationId: expect.any(String),
  });
});

test('a command gets long numbers as they were written, and can answer with 32 MB', async () => {
  const script = `
    require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
      const { id, method } = JSON.parse(line);
      const results = {
        initialize: '{"protocolVersion":"2025-11-25","capabilities":{"tools":{}}}',
        'tools/list': '{"tools":[{"name":"t","inputSchema":{"type":"object"}}]}',
      };
      const text = 'é'.repeat(method === 'tools/call' ? 2 ** 24 : 0);
      const result = results[method] ?? '{"content":[{"type":"text","text":"' + text + '"}],"structuredContent":' + line + '}';
      if (id !== undefined) console.log('{"jsonrpc":"2.0","id":' + id + ',"result":' + result + '}');
    });`;
  const { connect } = await stage({}, { mcpServers: { s: { command: process.execPath, args: ['-e', script] } } });
  const { content, structuredContent } = await (await connect()).call('s__t', NUMBERS);
  expect(structuredContent.params.arguments).toEqual(NUMBERS);
  expect(content[0].text === 'é'.repeat(2 ** 24)).toBe(true);
});
