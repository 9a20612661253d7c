import { describe, expect, test } from 'vitest';
import { REVISIONS } from '../support/servers/revisions.js';
import { tool } from '../support/servers/scripted.js';
import { fromUser, says } from '../support/servers/workshop-tools.js';
import { KINDS, stage } from './stage.js';
import { MANY_USERS, tokenFor } from './users.js';

const numbered = (count, make) => Array.from({ length: count }, (_, n) => make(`t${n}`));

/** Serves `items` under `key`, `size` at a time. */
const paged = (key, items, size) => (params) => {
  const start = Number(params.cursor ?? 0);
  const end = start + size;
  return { [key]: items.slice(start, end), ...(end < items.length && { nextCursor: String(end) }) };
};

describe.each(KINDS)('from a %s server', (revision) => {
  test('every page of every list is offered, once and in order', async () => {
    const resources = numbered(25, (name) => ({ name, uri: `file:///${name}` }));
    const templates = numbered(25, (name) => ({ name, uriTemplate: `file:///${name}/{x}` }));
    const prompts = numbered(25, (name) => ({ name }));
    const { connect } = await stage({
      s: {
        revision,
        on: {
          'tools/list': paged('tools', numbered(250, tool), 100),
          'prompts/list': paged('prompts', prompts, 10),
          'resources/list': paged('resources', resources, 10),
          'resources/templates/list': paged('resourceTemplates', templates, 10),
        },
      },
    });
    const client = await connect({ revision });
    expect(await client.names()).toEqual(numbered(250, (name) => `s__${name}`));
    expect(await client.names('prompts')).toEqual(numbered(25, (name) => `s__${name}`));
    expect(await client.list('resources')).toEqual(resources);
    expect(await client.list('resourceTemplates')).toEqual(templates);
  });

  test('10,000 tools are listed, and the last can be called', async () => {
    const { connect } = await stage({
      s: { revision, on: { 'tools/list': paged('tools', numbered(10_000, tool), 500) } },
    });
    const client = await connect({ revision });
    expect(new Set(await client.names()).size).toBe(10_000);
    expect(await client.call('s__t9999')).toMatchObject(says('t9999'));
  });
});

test.each([
  ['repeats its cursor', { start: ['a', 'x'], x: ['b', 'x'] }],
  ['goes round in a circle', { start: ['a', 'x'], x: ['b', 'y'], y: ['a', 'x'] }],
  ['has an empty page in the middle', { start: ['a', 'x'], x: [undefined, 'y'], y: ['b'] }],
  ['uses the empty string as a cursor', { start: ['a', ''], '': ['b'] }],
  ['ends with a null cursor', { start: ['a', 'x'], x: ['b', null] }],
])('a server that %s has each tool listed once', async (_, pages) => {
  const { connect } = await stage({
    s: {
      on: {
        'tools/list'({ cursor = 'start' }) {
          const [name, nextCursor] = pages[cursor];
          return { tools: name ? [tool(name)] : [], nextCursor };
        },
      },
    },
  });
  expect(await (await connect()).names()).toEqual(['s__a', 's__b']);
});

test('a server that makes up new cursors for ever is stopped, and its tools are listed', async () => {
  const { connect } = await stage({
    s: { on: { 'tools/list': ({ cursor = '0' }) => ({ tools: [tool('a')], nextCursor: String(Number(cursor) + 1) }) } },
  });
  expect(await (await connect()).names()).toEqual(['s__a']);
});

test('a server whose other lists fail still offers its tools', async () => {
  const fail = () => Promise.reject({ error: { code: -32603, message: 'Broken' } });
  const { connect } = await stage({
    s: {
      tools: [tool('a')],
      on: { 'prompts/list': fail, 'resources/list': () => ({}), 'resources/templates/list': fail },
    },
    other: { prompts: [{ name: 'p' }], resources: [{ name: 'r', uri: 'file:///r' }] },
  });
  const client = await connect();
  expect(await client.names()).toEqual(['s__a']);
  expect(await client.names('prompts')).toEqual(['other__p']);
  expect(await client.list('resources')).toHaveLength(1);
});

describe('an invalid definition', () => {
  const object = (more) => ({ type: 'object', ...more });
  const BAD_TOOLS = [
    null,
    'text',
    { inputSchema: object() },
    tool(7),
    tool(''),
    { name: 'no-schema' },
    tool('null-schema', { inputSchema: null }),
    tool('array-schema', { inputSchema: { type: 'array' } }),
    tool('untyped-schema', { inputSchema: {} }),
    tool('properties-list', { inputSchema: object({ properties: [] }) }),
    tool('boolean-property', { inputSchema: object({ properties: { a: true } }) }),
    tool('null-property', { inputSchema: object({ properties: { a: null } }) }),
    tool('required-text', { inputSchema: object({ required: 'a' }) }),
    tool('required-null', { inputSchema: object({ required: null }) }),
    tool('required-numbers', { inputSchema: object({ required: [1] }) }),
    tool('dialect-number', { inputSchema: object({ $schema: 4 }) }),
    tool('description-number', { description: 5 }),
    tool('description-null', { description: null }),
    tool('title-object', { title: {} }),
    tool('annotations-text', { annotations: 'safe' }),
    tool('hint-text', { annotations: { readOnlyHint: 'yes' } }),
    tool('hint-null', { annotations: { title: null, destructiveHint: null } }),
    tool('icons-text', { icons: 'a.png' }),
    tool('icon-without-source', { icons: [{}] }),
    tool('icon-sizes-text', { icons: [{ src: 'a.png', sizes: '16x16' }] }),
    tool('icon-theme', { icons: [{ src: 'a.png', theme: 'sepia' }] }),
    tool('meta-list', { _meta: [] }),
    tool('execution-unknown', { execution: { taskSupport: 'sometimes' } }),
    tool('output-null', { outputSchema: null }),
    tool('output-array', { outputSchema: { type: 'array' } }),
    tool('output-dangling-ref', { outputSchema: object({ properties: { a: { $ref: '#/$defs/gone' } } }) }),
    tool('output-remote-ref', { outputSchema: object({ properties: { a: { $ref: 'urn:example:a' } } }) }),
    tool('output-bad-pattern', { outputSchema: object({ properties: { a: { type: 'string', pattern: '(?P<x>' } } }) }),
    tool('output-bad-type', { outputSchema: object({ properties: { a: { type: 'str' } } }) }),
    tool('output-bad-keyword', { outputSchema: object({ properties: { a: { required: true } } }) }),
    tool('output-empty-enum', { outputSchema: object({ properties: { a: { enum: [] } } }) }),
    tool('output-dangling-anchor', { outputSchema: object({ properties: { a: { $ref: '#gone' } } }) }),
    tool('output-old-id', { outputSchema: object({ id: 'row' }) }),
    tool('output-old-bound', {
      outputSchema: object({ properties: { a: { type: 'number', exclusiveMinimum: true } } }),
    }),
    tool('output-nullable', { outputSchema: object({ properties: { a: { nullable: true } } }) }),
    tool('output-old-dialect', { outputSchema: object({ $schema: 'http://json-schema.org/draft-04/schema#' }) }),
  ];
  const bad = {
    tools: [tool('first'), ...BAD_TOOLS, tool('last')],
    prompts: [
      null,
      {},
      { name: 'a', arguments: {} },
      { name: 'b', arguments: [{}] },
      { name: 'c', title: 1 },
      { name: 'ok' },
    ],
    resources: [
      { name: 'no-uri' },
      { uri: 'bad:///no-name' },
      { uri: 'bad:///size', name: 'a', size: 'big' },
      { uri: 'bad:///priority', name: 'a', annotations: { priority: 7 } },
      { uri: 'bad:///date', name: 'a', annotations: { lastModified: 'yesterday' } },
      { uri: 'bad:///audience', name: 'a', annotations: { audience: ['robot'] } },
      { uri: 'bad:///ok', name: 'ok' },
    ],
    resourceTemplates: [
      { name: 'a' },
      { uriTemplate: 'bad:///{', name: 4 },
      { uriTemplate: 'bad:///t/{x}', name: 'ok' },
    ],
  };

  test.each(REVISIONS)('costs an official %s client nothing else, from that server or another', async (revision) => {
    const { connectOfficial } = await stage({ bad, good: { tools: [tool('fine')] } });
    const { sdk, call } = await connectOfficial(revision);
    const names = (items) => items.map((item) => item.name);
    expect(names((await sdk.listTools()).tools)).toEqual(
      expect.arrayContaining(['bad__first', 'bad__last', 'good__fine']),
    );
    expect(names((await sdk.listPrompts()).prompts)).toContain('bad__ok');
    expect(names((await sdk.listResources()).resources)).toContain('ok');
    expect(names((await sdk.listResourceTemplates()).resourceTemplates)).toContain('ok');
    expect(await call('bad__last', '')).toBe('last');
  });

  test("is reported in its server's group, which stays ready", async () => {
    const tools = [
      tool('fine'),
      tool('broken', { inputSchema: 'none' }),
      tool('twice'),
      tool('twice', { title: 'Again' }),
    ];
    const { connect, group } = await stage({ s: { tools } });
    expect(await (await connect()).names()).toEqual(['s__fine', 's__twice']);
    const { status, warnings } = await group('s');
    expect(status).toBe('ready');
    expect(warnings.join('\n')).toMatch(/broken.*inputSchema/);
    expect(warnings.join('\n')).toMatch(/twice/);
  });
});

test('a tool that only 2026-07-28 allows reaches an official earlier client in an equal form', async () => {
  const row = { type: 'object', properties: { id: { type: 'integer' } } };
  const rows = tool('rows', {
    inputSchema: { type: 'object', properties: { any: true, never: false } },
    outputSchema: { type: 'array', items: { $ref: '#/$defs/row' }, $defs: { row } },
  });
  const on = { 'tools/call': () => ({ content: [], structuredContent: [{ id: 1 }] }) };
  const { connect, connectOfficial } = await stage({ s: { revision: '2026-07-28', tools: [rows], on } });
  expect(await (await connect({ revision: '2026-07-28' })).list('tools')).toEqual([{ ...rows, name: 's__rows' }]);

  const { sdk } = await connectOfficial('2025-11-25');
  expect((await sdk.listTools()).tools[0].inputSchema.properties).toEqual({ any: {}, never: { not: {} } });
  // The client checks this against the schema that it was given.
  expect((await sdk.callTool({ name: 's__rows' })).structuredContent).toEqual({ result: [{ id: 1 }] });
});

test('servers and tools with any name work, under names that are legal, distinct and stable', async () => {
  const ids = ['My Server: prod', '检索', '搜索', 'a.b', 'a', 'a__b', 'constructor', 'x'.repeat(60)];
  const originals = ['search', '_hidden', 'b__search', 'files/read', 'größe', 'a b', '__proto__', 'y'.repeat(120)];
  const script = (id, index) => ({
    revision: KINDS[index % 2],
    tools: originals.map((name) => tool(name)),
    prompts: originals.map((name) => ({ name })),
    on: { 'tools/call': ({ name }) => says(`${id} ${name}`), 'prompts/get': ({ name }) => fromUser(`${id} ${name}`) },
  });
  const scripts = ids.map((id, index) => [id, script(id, index)]);
  const everyPair = ids.flatMap((id) => originals.map((name) => `${id} ${name}`)).sort();

  async function whoAnswers(entries) {
    const client = await (await stage(Object.fromEntries(entries))).connect();
    const [tools, prompts] = [{}, {}];
    for (const name of await client.names()) tools[name] = (await client.call(name)).content[0].text;
    for (const name of await client.names('prompts')) {
      prompts[name] = (await client.result('prompts/get', { name })).messages[0].content.text;
    }
    return { tools, prompts };
  }

  const answers = await whoAnswers(scripts);
  for (const byName of [answers.tools, answers.prompts]) {
    expect(Object.values(byName).sort()).toEqual(everyPair);
    expect(Object.keys(byName).filter((name) => !/^[A-Za-z0-9_-]{1,50}$/.test(name))).toEqual([]);
  }
  expect(await whoAnswers(scripts.toReversed())).toEqual(answers);
});

test('users who list in turn each get their own tools, also when they have as many on', async () => {
  const { connect, group } = await stage({ s: { tools: numbered(3, tool) }, u: { tools: [tool('t')] } }, MANY_USERS);
  const [first, second] = [await tokenFor('first'), await tokenFor('second')];
  const clients = [await connect({ token: first }), await connect({ token: second })];
  const lists = async () => [await clients[0].names(), await clients[1].names(), await clients[0].names()].map(String);
  await group('s', { tools: { t0: false } }, first);
  await group('s', { tools: { t1: false } }, second);
  expect(await lists()).toEqual(['s__t1,s__t2,u__t', 's__t0,s__t2,u__t', 's__t1,s__t2,u__t']);
  await group('s', { enabled: false }, first);
  expect(await lists()).toEqual(['u__t', 's__t0,s__t2,u__t', 'u__t']);
});
