import { createRequire } from 'node:module';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import fc from 'fast-check';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { createClient } from '../../elements/client/index.js';
import { builtin, gatewayWith, rest } from '../api/rest.js';
import { PROGRAM } from '../cli/sandbox.js';
import { connectPinned, notices, type PinnedClient } from '../fidelity/pinned-client.js';
import { RawClient } from '../fidelity/raw-client.js';
import { KINDS, PATIENT } from '../fidelity/stage.js';
import { startGateway } from '../support/gateway.js';
import { CURRENT } from '../support/servers/revisions.js';
import { startScripted, tool } from '../support/servers/scripted.js';
import { startWorkshop } from '../support/servers/workshop.js';

const published = (name, ...args) => ({
  command: process.execPath,
  args: [createRequire(import.meta.url).resolve(`@modelcontextprotocol/server-${name}/dist/index.js`), ...args],
});
const region = { type: 'object', properties: { region: { type: 'string', 'x-mcp-header': 'Region' } } };
const scripted = await startScripted({
  revision: CURRENT,
  tools: [
    tool('provisionCluster', { inputSchema: region }),
    tool('refresh_widget', { _meta: { ui: { visibility: ['app'] } } }),
    tool('zh', { description: '按关键词搜索文档，并返回匹配列表。' }),
    tool('ja', { description: 'カレンダーに予定を追加します。' }),
    tool('ko', { description: '고객에게 이메일을 보냅니다.' }),
    tool('ru', { description: 'Удаляет старые документы.' }),
    tool('th', { description: 'ตรวจสอบสภาพอากาศวันนี้' }),
    tool('hi', { description: 'मौसम की जानकारी देता है' }),
    tool('mentions', { description: 'Quota' }),
    tool('quota', { description: 'Mentions' }),
  ],
  on: { 'tools/call': () => ({ content: [{ type: 'text', text: 'done' }] }) },
});
const workshops = await Promise.all(KINDS.map((revision) => startWorkshop(revision, revision)));
const gateway = await startGateway({
  mcpServers: {
    files: published('filesystem', import.meta.dirname),
    memory: published('memory'),
    cloud: { url: scripted.url },
    ...Object.fromEntries(KINDS.map((revision, at) => [revision, { url: workshops[at].url }])),
  },
  tools: [builtin('call_tool'), builtin('search'), builtin('summariseReport', { context: 'workflow' })],
  limits: PATIENT,
});
afterAll(async () => {
  await gateway.close();
  await Promise.all([scripted, ...workshops].map((server) => server.close()));
});

const url = `${gateway.mcpUrl}?tools=search`;
const api = createClient({ gateway: gateway.url });
const found = async (query, limit?) => (await api.findTools(query, { limit })).map(({ name }) => name);
const textOf = (result) => result.content[0].text;

async function switchOff(name) {
  await api.setTools({ [name]: false });
  onTestFinished(() => api.setTools({ [name]: true }));
}

describe('ranking', () => {
  test.each([
    ['make a new folder', 'files__create_directory'],
    ['rename a file', 'files__move_file'],
    ['when was this file last modified', 'files__get_file_info'],
    ['create a direcotry', 'files__create_directory'],
    ['wirte a file', 'files__write_file'],
    ['read the knowlege graph', 'memory__read_graph'],
    ['removing an observation', 'memory__delete_observations'],
  ])('"%s" has %s in its first three', async (query, name) => {
    expect(await found(query, 3)).toContain(name);
  });

  test.each([
    ['provision_cluster', 'provisionCluster'],
    ['clusters', 'provisionCluster'],
    ['provi', 'provisionCluster'],
    ['quotas', 'quota'],
    ['搜索文档', 'zh'],
    ['予定を追加して', 'ja'],
    ['이메일', 'ko'],
    ['ДОКУМЕНТ', 'ru'],
    ['อากาศ', 'th'],
    ['मौसम', 'hi'],
    ['cloud__hi', 'hi'],
  ])('"%s" has %s first', async (query, name) => {
    expect(await found(query, 1)).toEqual([`cloud__${name}`]);
  });

  test("a tool of a context is found only in that context, and one for a server's own views never", async () => {
    expect(await found('summarise')).toEqual([]);
    const { body } = await rest(gateway.url).get('/api/search?query=summarise&context=workflow');
    expect(body.tools).toMatchObject([{ name: 'summariseReport', inputSchema: { type: 'object' } }]);
    expect(await found('cloud__refresh_widget', 20)).not.toContain('cloud__refresh_widget');
  });

  test('a tool that a server adds is found', async () => {
    expect(await found('zeppelin')).toEqual([]);
    await api.callTool(`${CURRENT}__grow`, { word: 'zeppelin' });
    await expect.poll(() => found('zeppelin')).toEqual([`${CURRENT}__zeppelin`]);
  });

  test('searches sent together each get their own answer', async () => {
    const names = ['zh', 'ja', 'ko'].map((name) => `cloud__${name}`);
    expect((await Promise.all(names.map((name) => found(name, 1)))).flat()).toEqual(names);
  });

  test('any text is a query', () =>
    fc.assert(
      fc.asyncProperty(fc.string({ unit: 'grapheme', maxLength: 60 }), async (text) => {
        expect((await found(`__proto__ constructor ${text}`, 2)).length).toBeLessThanOrEqual(2);
      }),
      { seed: 1, numRuns: 20 },
    ));

  test.each([
    [' ', 5, /"query"/],
    ['x'.repeat(501), 5, /500 characters/],
    ['file', 21, /from 1 to 20/],
    ['file', 1.5, /whole number/],
  ])('a query or limit out of bounds is refused with the bound (%#)', async (query, limit, message) => {
    await expect(found(query, limit)).rejects.toMatchObject({ status: 400, message: expect.stringMatching(message) });
  });
});

describe.each(KINDS)('a %s client of /mcp?tools=search', (kind) => {
  let client: PinnedClient;
  beforeAll(async () => {
    client = await connectPinned(url, kind, { name: 'ada' });
  });
  afterAll(() => client.close());
  const find = async (query) => textOf(await client.sdk.callTool({ name: 'find_tools', arguments: { query } }));
  const send = (args, more = {}) => client.sdk.callTool({ name: 'call_tool', arguments: args, ...more });

  test('sees two tools, and finds what it needs to call another', async () => {
    const { tools } = await client.sdk.listTools();
    expect(tools.map(({ name }) => name)).toEqual(['find_tools', 'call_tool']);
    expect(tools[0].description).toContain('memory');
    const [{ name, inputSchema }] = JSON.parse(await find('list a directory')).tools;
    const result = await send({ name, arguments: { [inputSchema.required[0]]: import.meta.dirname } });
    expect(textOf(result)).toContain('search.test.ts');
  });

  test('neither finds nor runs a tool that is switched off', async () => {
    expect(await find('provision a cluster')).toContain('cloud__provisionCluster');
    await switchOff('cloud__provisionCluster');
    for (const query of ['provision a cluster', 'cloud__provisionCluster'])
      expect(await find(query)).not.toContain('provisionCluster');
    const before = scripted.received('tools/call').length;
    const result = await send({ name: 'cloud__provisionCluster' });
    expect(result.isError).toBe(true);
    expect(textOf(result)).toContain('switched off');
    expect(scripted.received('tools/call')).toHaveLength(before);
  });

  test.each([
    [{ name: 'nothing' }, /no tool "nothing".*find_tools/],
    [{}, /"name" must be/],
    [{ name: 'search', arguments: '{}' }, /must be an object/],
    [{ name: 'search', path: '/' }, /"path" belongs inside/],
  ])('is told in a result what is wrong with %j', async (args, message) => {
    expect(await send(args)).toMatchObject({ isError: true, content: [{ text: expect.stringMatching(message) }] });
  });

  test('is asked first about the inner tool, when that is set to ask', async () => {
    const ask = (isOn) => rest(gateway.url).send('PATCH', '/api/ask', { group: 'mcp:cloud', tool: 'quota', ask: isOn });
    expect((await ask(true)).status).toBe(200);
    onTestFinished(() => ask(false));
    const page = await rest(gateway.url).stream('/api/events?approvals=true');
    const before = scripted.received('tools/call').length;
    const result = send({ name: 'cloud__quota', arguments: { size: 3 } });
    await expect.poll(() => api.listApprovals()).toHaveLength(1);
    const [approval] = await api.listApprovals();
    expect(approval).toMatchObject({ tool: { name: 'cloud__quota' }, arguments: { size: 3 } });
    expect(scripted.received('tools/call')).toHaveLength(before);
    await api.answerApproval(approval.id, 'once');
    expect(textOf(await result)).toBe('done');
    page.close();
  });

  test('reaches a tool that is itself called call_tool', async () => {
    expect(textOf(await send({ name: 'call_tool' }))).toBe('call_tool');
  });

  test.each(KINDS)('gets progress and questions from a %s server, and can cancel', async (server) => {
    const word = `w${kind}${server}`;
    const params = (name) => ({
      name: 'call_tool',
      arguments: { name: `${server}__${name}`, arguments: { word } },
      _meta: { progressToken: word },
    });
    const call = async (name) => textOf(await client.sdk.callTool(params(name)));
    const progress = () => notices(client.heard, 'progress').filter(({ progressToken }) => progressToken === word);
    await call('count');
    expect(progress()).toHaveLength(3);
    expect(await call('elicit')).toBe(`ada on ${word}`);

    const cancel = new AbortController();
    const options = kind === CURRENT ? [{ signal: cancel.signal }] : [undefined, { signal: cancel.signal }];
    const waiting = client.sdk.callTool(params('wait'), ...options).catch(() => 'cancelled');
    await expect.poll(progress).toHaveLength(4);
    cancel.abort();
    expect(await waiting).toBe('cancelled');
    await expect.poll(() => call('cancelled')).toBe('true');
  });
});

describe('call_tool in 2026-07-28', () => {
  const connect = () => RawClient.connect(url, { revision: CURRENT, capabilities: { elicitation: {} } });

  test("gives the server the inner tool's headers, and refuses a client's that disagree", async () => {
    const client = await connect();
    const params = { name: 'call_tool', arguments: { name: 'cloud__provisionCluster', arguments: { region: 'eu' } } };
    expect(textOf(await client.result('tools/call', params))).toBe('done');
    expect(scripted.received('tools/call').at(-1).headers).toMatchObject({
      'mcp-name': 'provisionCluster',
      'mcp-param-region': 'eu',
    });
    const { error } = await client.request('tools/call', params, { headers: { 'mcp-param-region': 'us' } });
    expect(error.message).toContain('mcp-param-region');
  });

  test('takes up a waiting call only as the same tool, and only while that is on', async () => {
    const client = await connect();
    const call = (name, more = {}) =>
      client.request('tools/call', { name: 'call_tool', arguments: { name, arguments: { word: 'w' } }, ...more });
    const name = `${KINDS[0]}__elicit`;
    const { requestState } = (await call(name)).result;
    expect((await call('search', { requestState })).error.message).toContain('requestState');
    await switchOff(name);
    expect(textOf((await call(name, { requestState })).result)).toContain('switched off');
  });
});

test('the two definitions cost under 500 tokens, however many sources there are and whatever their titles', async () => {
  const tools = Array.from({ length: 200 }, (_, at) => builtin(`t${at}`, { category: `${at}𓀀𐍈q` }));
  const client = await rest((await gatewayWith({ tools })).url).mcp('?tools=search');
  const listed = (await client.result('tools/list')).tools;
  expect(listed[0].description).toMatch(/\d+ not named here/);
  expect(countTokens(JSON.stringify(listed))).toBeLessThan(500);
});

test('a misspelt mode is refused, and does not list everything', async () => {
  const { status, text } = await rest(gateway.url).send('POST', '/mcp?tools=serch', {
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/list',
  });
  expect([status, text]).toEqual([400, expect.stringContaining('serch')]);
});

test('toolbay stdio --tools search offers the same', async () => {
  const client = new Client({ name: 'test', version: '1' });
  onTestFinished(() => client.close());
  const args = [PROGRAM, 'stdio', '--url', gateway.url, '--tools', 'search'];
  await client.connect(new StdioClientTransport({ command: process.execPath, args }));
  expect((await client.listTools()).tools).toHaveLength(2);
  expect(textOf(await client.callTool({ name: 'call_tool', arguments: { name: 'search' } }))).toBe('search');
});
