// The host outside a browser, which is quicker for all that needs no page.
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { createTool } from '../../core/create-tool.js';
import { createHost } from '../../elements/agent/index.js';
import { createLocalStore } from '../../elements/state/local-store.js';
import { builtin } from '../api/rest.js';
import { startScripted, tool } from '../support/servers/scripted.js';
import { startWorkshop } from '../support/servers/workshop.js';
import { answerOf, callsOf, gate, outcomesOf, startStage } from './stage.js';

const VIEW = 'ui://chart/view.html';
const [earlier, current, charts] = await Promise.all([
  startWorkshop('earlier', '2025-11-25'),
  startWorkshop('current', '2026-07-28'),
  startScripted({
    tools: [
      tool('draw', { _meta: { ui: { resourceUri: VIEW, visibility: ['model'] } }, vendor: 'kept' }),
      tool('zoom', { _meta: { ui: { visibility: ['app'] } } }),
      tool('odd', { inputSchema: { type: 'object', anyOf: [{ properties: { list: { type: 'array' } } }] } }),
    ],
    on: {
      'tools/call': ({ name }) => ({ content: [{ type: 'text', text: `Ran ${name}`, vendor: 'kept' }] }),
      'resources/read': ({ uri }) => ({ contents: [{ uri, text: '<p>' }] }),
    },
  }),
]);
const { model, script, signIn } = await startStage({
  mcpServers: { earlier: { url: earlier.url }, current: { url: current.url }, charts: { url: charts.url } },
  tools: [builtin('report', { context: 'workflow' }), builtin('twin')],
});
afterAll(() => Promise.all([earlier, current, charts].map((server) => server.close())));

const GROUP = 'webmcp:null';
const never = new Promise(() => {});
const pageTool = (name, handler = () => name, more = {}) => createTool({ name, description: name, handler, ...more });
const readOnly = (name, handler?, more?) => pageTool(name, handler, { annotations: { readOnlyHint: true }, ...more });
const textOf = ({ result }) => result.content[0].text;
const echo = ({ last }) => last;

function hostWith(options) {
  const host = createHost(options);
  onTestFinished(host.close);
  return host;
}

function spyOnFetch() {
  const spy = vi.spyOn(globalThis, 'fetch');
  onTestFinished(() => spy.mockRestore());
  return spy;
}

async function start(options = {}, scopes?) {
  const { address, api } = await signIn(scopes);
  const host = hostWith({ ...address, ...options });
  return { api, host, agent: host.createAgent() };
}

test('malformed arguments, unknown tools and failures go back to the model, which recovers', async () => {
  const inputSchema = { type: 'object', properties: { n: { type: 'number' } } };
  const half = readOnly('half', ({ n }) => (n ? n / 2 : Promise.reject(new Error('Not zero.'))), { inputSchema });
  const { agent, host } = await start({ tools: [half] });
  const wrong = [
    ['half', '{"n": 4'],
    ['half', '[4]'],
    ['no such.tool', {}],
    ['half', { n: 'four' }],
    ['half', { n: 0 }],
  ];
  script({ calls: wrong }, { calls: [['half', { n: 4 }]] }, echo);
  expect(answerOf(await agent.send('Halve it'))).toBe('2');
  expect(model.requests[1].messages.slice(3).map(({ content }) => content)).toEqual(
    [
      /valid JSON object. You sent: \{"n": 4$/,
      /valid JSON object/,
      /There is no tool/,
      /Invalid arguments/,
      /^Error: Not zero.$/,
    ].map((words) => expect.stringMatching(words)),
  );
  expect(host.trace.statistics).toMatchObject([{ name: 'half', calls: 3, failures: 2 }]);
});

test.each(['whole', 'bare'])('calls that are streamed %s, as other servers do, run and are answered', async (style) => {
  const { agent } = await start();
  script({ style, usage: null, calls: ['one', 'two'].map((word) => ['earlier__echo', { word }]) }, 'Done.');
  const turn = await agent.send('Echo');
  expect(callsOf(turn).map(textOf)).toEqual(['earlier heard one', 'earlier heard two']);
  expect(turn).toMatchObject({ status: 'done', usage: { estimated: true } });
});

test('text, progress and usage arrive as events, and the trace pairs requests with replies', async () => {
  const { agent, host } = await start({ tools: [readOnly('own', (_args, { progress }) => progress({ progress: 9 }))] });
  const heard = [];
  agent.on('text', ({ delta }) => heard.push(delta));
  agent.on('call', ({ call }) => heard.push(`${call.status} ${call.progress?.progress ?? '-'}`));
  agent.on('usage', ({ usage }) => heard.push(usage.input));
  script({ calls: [['current__count', { word: 'a' }]] }, { calls: [['own', {}]] }, 'Counted it.');
  await agent.send('Count');
  expect(heard.join()).toBe(
    '100,queued -,running -,running 1,running 2,running 3,done 3,100,queued -,running -,running 9,done 9,Counted, it.,100',
  );
  await host.callTool('earlier__log', { word: 'dry soil' });
  const { entries, connections } = host.trace.toJSON();
  expect(entries.filter(({ kind }) => kind === 'model')).toMatchObject(
    Array(3).fill({ agent: agent.id, usage: { output: 20 } }),
  );
  expect(entries.find(({ kind }) => kind === 'log')).toMatchObject({ level: 'warning', data: 'dry soil' });
  const requests = entries.filter(({ message }) => message?.id !== undefined);
  expect(requests.map(({ reply }) => reply.id)).toEqual(requests.map(({ message }) => message.id));
  expect(connections).toMatchObject([{ status: 'ready' }, { status: 'ready', protocolVersion: '2026-07-28' }]);
});

test('the trace keeps a bounded number of entries, each of bounded size', async () => {
  const host = hostWith({
    traceSize: 5,
    tools: [readOnly('big', () => ({ text: 'x'.repeat(1e6), rows: Array(1e5).fill(1) }))],
  });
  for (let count = 0; count < 4; count++) expect((await host.callTool('big')).structuredContent.rows).toHaveLength(1e5);
  expect(host.trace.entries).toHaveLength(5);
  expect(JSON.stringify(host.trace).length).toBeLessThan(150_000);
});

test.each([
  [{ status: 401 }, 'llm_unauthorized', undefined],
  [{ status: 429 }, 'llm_rate_limited', undefined],
  [{ status: 500 }, 'llm_failed', undefined],
  [{ text: 'Half', calls: [['own', {}]], breaks: 'drop' }, 'llm_cut', 'Half'],
  [{ text: 'Half', calls: [['own', {}]], finish: 'length' }, 'llm_length', 'Half'],
])('after %o the conversation is kept, and goes on without calling twice', async (reply, code, kept) => {
  const own = vi.fn(() => 'Ran');
  const { agent } = await start({ tools: [readOnly('own', own)] });
  script({ calls: [['own', {}]] }, reply);
  const turn = await agent.send('Go');
  expect(turn).toMatchObject({ status: 'failed', error: { code } });
  expect(turn.steps[1]?.text).toBe(kept);
  script(undefined, echo);
  expect(answerOf(await agent.resume())).toBe('Ran');
  expect(turn.error).toBeUndefined();
  expect(own).toHaveBeenCalledOnce();
});

test('a model that never finishes meets the step limit, with the history trimmed to 20 messages', async () => {
  const { agent } = await start({ tools: [readOnly('own')] });
  model.script = () => ({
    calls: [
      ['own', {}],
      ['own', {}],
    ],
  });
  expect((await agent.send('Go on')).error.code).toBe('step_limit');
  expect(model.requests.map(({ messages }) => messages.length)).toEqual([2, 5, 8, 11, 14, 17, 20, 20, 20, 20]);
  expect(model.requests.at(-1).messages.slice(0, 2)).toMatchObject([{ role: 'system' }, { content: 'Go on' }]);
});

test('more tools than the provider takes is explained', async () => {
  const { agent } = await start({ tools: Array.from({ length: 129 }, (_, index) => readOnly(`tool${index}`)) });
  expect((await agent.send('Go')).error).toEqual({
    code: 'too_many_tools',
    message: expect.stringMatching(/at most 128. Switch \d+ or more off/),
  });
});

test("Stop cancels the model's answer, a server's call, the page's call and an open question", async () => {
  const signals = [];
  const hang = (_args, { signal }) => signals.push(signal) && never;
  const { api, host } = await start({
    tools: [readOnly('hang', hang), pageTool('write')],
    onConsent: ({ signal }) => signals.push(signal) && never,
  });
  const replies = {
    model: { text: 'Well', until: never },
    server: {
      calls: [
        ['earlier__wait', { word: 'stop' }],
        ['write', {}],
      ],
    },
    page: { calls: [['hang', {}]] },
    question: { calls: [['write', {}]] },
  };
  model.script = ({ request }) => replies[request] ?? 'Fine.';
  const agents = Object.keys(replies).map(() => host.createAgent());
  const turns = Promise.all(Object.keys(replies).map((request, index) => agents[index].send(request)));
  await expect
    .poll(() => [signals.length, answerOf(agents[0].turns[0]), callsOf(agents[1].turns[0])[0]?.progress])
    .toEqual([2, 'Well', { progress: 0 }]);
  await expect(agents[0].send('Also')).rejects.toMatchObject({ code: 'busy' });
  const saved = JSON.stringify(agents[1]);
  for (const agent of agents) agent.stop();
  const next = agents[1].send('Never mind');
  expect((await turns).map((turn) => [turn.status, ...outcomesOf(turn)].join())).toEqual([
    'stopped',
    'stopped,earlier__wait cancelled,write cancelled',
    'stopped,hang cancelled',
    'stopped,write cancelled',
  ]);
  expect(answerOf(await next)).toBe('Fine.');
  expect(signals.map(({ aborted }) => aborted)).toEqual([true, true]);
  await expect.poll(() => model.open).toBe(0);
  await expect
    .poll(async () => (await api.callTool('earlier__cancelled', { word: 'stop' })).content[0].text)
    .toBe('true');

  // What was saved in the middle of a call goes on as a valid conversation.
  const restored = host.createAgent({ conversation: JSON.parse(saved) });
  expect(answerOf(await restored.send('Did it run?'))).toBe('Fine.');
  expect(model.requests.at(-1).messages[3].content).toMatch(/may have had an effect/);
  expect(() => host.createAgent({ conversation: { version: 1, turns: [{}] } })).toThrow(/toJSON/);
});

test("the page's tools ask unless they are read-only; no handler is a no, and so is a switch moved meanwhile", async () => {
  const write = vi.fn(() => 'Wrote');
  const { api, agent } = await start({ tools: [pageTool('write', write), readOnly('read')] });
  script(
    {
      calls: [
        ['write', {}],
        ['read', {}],
      ],
    },
    'Done.',
  );
  expect(outcomesOf(await agent.send('Go'))).toEqual(['write denied', 'read done']);
  await api.setAsk({ group: GROUP, tool: 'read', ask: true });
  expect(outcomesOf(await agent.send('Go'))).toEqual(['write denied', 'read denied']);
  agent.settings.onConsent = () => api.setGroupTools(GROUP, { write: false }).then(() => true);
  expect(outcomesOf(await agent.send('Go'))).toEqual(['write failed', 'read done']);
  expect(write).not.toHaveBeenCalled();
});

test("a page's tool costs one request, which knows its user, its switch and whether it asks", async () => {
  const { api, host } = await start({ tools: [readOnly('who', (_, { user }) => user)] });
  const { user } = await host.describeCaller();
  const requests = spyOnFetch();
  const call = async () => {
    requests.mockClear();
    return [(await host.callTool('who')).content[0].text, requests.mock.calls.length];
  };
  expect(await call()).toEqual([user, 1]);
  await api.setAsk({ group: GROUP, ask: true });
  expect(await call()).toEqual([expect.stringContaining('denied this call'), 1]);
  await api.setGroup(GROUP, false);
  expect(await call()).toEqual([expect.stringContaining('switched off'), 1]);
});

test.each([[['read', 'switch', 'call', 'approve']], [['read', 'call']]])(
  'with the scopes %j, "always" is asked once, until the tool changes',
  async (scopes) => {
    const onConsent = vi.fn(() => ({ action: 'accept', always: true }));
    const { host } = await start({ tools: [pageTool('write')], onConsent }, scopes);
    for (const _ of [1, 2]) await host.callTool('write');
    expect(onConsent).toHaveBeenCalledOnce();
    host.page.setTools([pageTool('write', undefined, { description: 'Does more now.' })]);
    await host.callTool('write');
    expect(onConsent).toHaveBeenCalledTimes(2);
  },
);

test("a gateway's approval is put to the user in the page, and withdrawn when it is answered elsewhere", async () => {
  const { api, agent } = await start();
  await api.setAsk({ group: 'mcp:charts', ask: true });
  script({ calls: [['charts__draw', {}]] }, 'Done.');
  const asked = [];
  const outcomeWith = async (onConsent) => {
    agent.settings.onConsent = (request) => asked.push(request) && onConsent?.(request);
    return callsOf(await agent.send('Draw'))[0].status;
  };
  expect(await outcomeWith(undefined)).toBe('denied');
  expect(await outcomeWith(() => true)).toBe('done');
  expect(await outcomeWith(({ approval }) => api.answerApproval(approval, 'once').then(() => never))).toBe('done');
  expect(await outcomeWith(() => ({ action: 'accept', always: true }))).toBe('done');
  expect(await outcomeWith(undefined)).toBe('done');
  expect(asked.map(({ kind, signal }) => [kind, signal.aborted])).toEqual(Array(4).fill(['approval', true]));
});

test('a user who may not approve in the page is asked by the gateway, as in any MCP client', async () => {
  const onConsent = vi.fn(() => ({ action: 'accept', content: { allow: true } }));
  const { api, host } = await start({ onConsent }, ['read', 'switch', 'call']);
  await api.setAsk({ group: 'mcp:charts', ask: true });
  expect((await host.callTool('charts__draw')).content[0].text).toBe('Ran draw');
  expect(onConsent.mock.calls).toMatchObject([[{ kind: 'elicitation' }]]);
});

test.each(['earlier', 'current'])(
  "the %s kind of server samples and elicits only with the user's consent",
  async (server) => {
    const { agent } = await start({ maxRequests: 1 });
    const calls = [
      [`${server}__sample`, { word: 'rhyme' }],
      [`${server}__elicit`, { word: 'Who?' }],
    ];
    model.script = ({ request, step }) => (request === 'rhyme' ? 'thyme' : step ? 'Done.' : { calls });
    expect(callsOf(await agent.send('Go'))[0].status).toBe('denied');
    expect(model.requests).toHaveLength(2);
    agent.settings.onConsent = ({ kind, params }) =>
      kind === 'sampling' || { action: 'accept', content: { name: `Ada (${params.message})` } };
    const turn = await agent.send('Go');
    expect(callsOf(turn).map(textOf)).toEqual(['thyme', 'Ada (Who?)']);
    expect(model.requests[3]).toMatchObject({ messages: [{ role: 'user', content: 'rhyme' }], max_tokens: 10 });
    expect(turn.usage.input).toBe(300);
  },
);

test("contexts can change between turns, a gate hides a tool, and the page's tool keeps a name that clashes", async () => {
  const tools = [
    readOnly('export', undefined, { context: 'workflow' }),
    readOnly('paid', undefined, { gate: () => 'Pay first.' }),
    readOnly('twin', () => 'Own'),
  ];
  const { agent, host } = await start({ tools });
  script(
    {
      calls: [
        ['report', {}],
        ['export', {}],
        ['twin', {}],
      ],
    },
    'Done.',
  );
  expect(outcomesOf(await agent.send('Go'))).toEqual(['report failed', 'export failed', 'twin done']);
  expect(callsOf(await agent.send('Go', { contexts: ['workflow'] })).map(textOf)).toEqual(['report', 'export', 'Own']);
  const names = (await host.listTools()).map(({ name }) => name).filter((name) => /twin|paid/.test(name));
  expect(names).toEqual(['twin', expect.stringMatching(/^twin_\w{8}$/)]);
  expect((await host.callTool(names[1])).content[0].text).toBe('twin');
  expect((await host.callTool('paid')).content[0].text).toMatch(/locked.*Pay first/);
});

test("an app reads its view and calls its own server's tools under the switches; the model never sees those for apps", async () => {
  const { api, agent, host } = await start();
  script(
    {
      calls: [
        ['charts__draw', {}],
        ['charts__zoom', {}],
      ],
    },
    'Done.',
  );
  const [{ tool: app, result }, hidden] = callsOf(await agent.send('Draw'));
  expect([app.definition.vendor, result.content[0].vendor, hidden.status]).toEqual(['kept', 'kept', 'failed']);
  expect((await host.readResource(app.definition._meta.ui.resourceUri, { app })).contents[0].text).toBe('<p>');
  const { uri } = (await host.listResources()).find(({ server }) => server === 'gateway');
  expect((await host.readResource(uri)).contents[0].text).toMatch(/^(earlier|current) read/);
  expect((await host.readResource(uri, { app })).contents).toEqual([{ uri, text: '<p>' }]);
  const builtIn = { ...app, definition: { name: 'twin' } };
  await expect(host.readResource(uri, { app: builtIn })).rejects.toMatchObject({ code: 'unsupported' });
  expect((await host.callTool('zoom', {}, { app })).content[0].text).toBe('Ran zoom');
  await expect(host.callTool('draw', {}, { app })).rejects.toMatchObject({ code: 'forbidden' });
  await expect(host.callTool('earlier__echo', {}, { app })).rejects.toMatchObject({ code: 'not_found' });
  await api.setTools({ charts__zoom: false });
  await expect(host.callTool('zoom', {}, { app })).rejects.toMatchObject({ code: 'tool_disabled' });
});

test('a refusal by the gateway keeps its code, and the host recovers with a new token', async () => {
  const { agent, host } = await start({}, ['read']);
  expect((await agent.send('Go')).error.code).toBe('missing_scope');
  expect(host.trace.connections[1]).toMatchObject({ status: 'error', error: expect.stringContaining('call') });
  const { address } = await signIn();
  const renewing = hostWith({
    gateway: address.gateway,
    getToken: ({ refresh }) => (refresh ? address.token : 'expired'),
  });
  expect(await renewing.listTools()).not.toEqual([]);
  expect(JSON.stringify(renewing.trace)).not.toContain(address.token);
});

test('a call whose connection ends before its answer fails at once, and the next one works', async () => {
  let isCutting = true;
  const { host } = await start();
  const { fetch } = globalThis;
  const cutting = async (url, init) => {
    const response = await fetch(url, init);
    if (!isCutting || init.headers['mcp-method'] !== 'tools/call') return response;
    await response.text();
    return new Response(':\n\n', { headers: { 'content-type': 'text/event-stream' } });
  };
  spyOnFetch().mockImplementation(cutting);
  expect((await host.callTool('charts__draw')).content[0].text).toMatch(/ended before the answer came/);
  expect(host.trace.connections[1].status).toBe('error');
  isCutting = false;
  expect((await host.callTool('charts__draw')).isError).toBeUndefined();
  await expect(host.readResource('toolbay:nowhere')).rejects.toMatchObject({ code: 'server_error' });
  expect(host.trace.connections[1].status).toBe('ready');
});

test("with a local store and the site's own model, no gateway is needed and the switches still hold", async () => {
  const tools = [readOnly('listed'), readOnly('unlisted')];
  const store = createLocalStore({ tools: tools.slice(0, 1), key: null });
  const headers = { authorization: `Bearer ${model.config.apiKey}` };
  const ask = (request, { signal }) =>
    fetch(`${model.config.baseUrl}/chat/completions`, {
      method: 'POST',
      headers,
      signal,
      body: JSON.stringify({ ...request, model: 'own' }),
    });
  const agent = hostWith({ store, tools, modelFunction: ask }).createAgent();
  script({ calls: tools.map(({ name }) => [name, {}]) }, 'Done.');
  expect(outcomesOf(await agent.send('Go'))).toEqual(['listed done', 'unlisted done']);
  await Promise.all([store.setGroup('builtin:other', false), store.setGroup(GROUP, false)]);
  expect(outcomesOf(await agent.send('Go'))).toEqual(['listed failed', 'unlisted failed']);
  script({ status: 429 });
  expect((await agent.send('Go')).error.code).toBe('llm_rate_limited');
});

test("with a client as its store, a page's tool has the site's switch, not that of a server's tool of its name", async () => {
  const { api } = await signIn();
  const host = hostWith({ store: api, tools: [readOnly('draw')] });
  expect(textOf({ result: await host.callTool('draw') })).toBe('draw');
  await api.setGroupTools(GROUP, { draw: false });
  expect(textOf({ result: await host.callTool('draw') })).toContain('switched off');
});

test('a model function may give chunks or a whole completion, and with no model the agent says so', async () => {
  const answerWith = async (ask) => answerOf(await hostWith({ modelFunction: ask }).createAgent().send('Hello'));
  expect(await answerWith(() => ({ choices: [{ message: { content: 'Whole' } }] }))).toBe('Whole');
  async function* chunks() {
    yield { choices: [{ delta: { content: 'In ' } }] };
    yield { choices: [{ delta: { content: 'parts' }, finish_reason: 'stop' }] };
  }
  expect(await answerWith(chunks)).toBe('In parts');
  const host = hostWith({});
  expect(await host.describeModel()).toEqual({ configured: false });
  expect((await host.createAgent().send('Hello')).error.code).toBe('llm_not_configured');
});

test('an agent that is stopped while it waits for a connection gives its place to the next', async () => {
  const { host } = await start({ maxRequests: 1 });
  const { opened, open } = gate();
  script({ text: 'Done.', until: opened });
  const agents = [1, 2, 3].map(() => host.createAgent());
  const first = agents[0].send('Go');
  await expect.poll(() => model.open).toBe(1);
  const turns = [first, agents[1].send('Go'), agents[2].send('Go')];
  await expect.poll(() => agents.map(({ turns: [turn] }) => turn.steps.length)).toEqual([1, 1, 1]);
  agents[1].stop();
  open();
  expect((await Promise.all(turns)).map(({ status }) => status)).toEqual(['done', 'stopped', 'done']);
});

test('calls that wait for approval leave a connection for the model', async () => {
  const onConsent = vi.fn(() => never);
  const { api, host, agent } = await start({ maxRequests: 2, onConsent });
  await api.setAsk({ group: 'mcp:charts', ask: true });
  model.script = ({ request }) => (request === 'Draw' ? { calls: [['charts__draw', {}]] } : 'Hello.');
  const drawing = [host.createAgent(), host.createAgent()];
  for (const each of drawing) void each.send('Draw');
  await expect
    .poll(() => drawing.flatMap(({ turns }) => outcomesOf(turns[0])).sort())
    .toEqual(['charts__draw running', 'charts__draw waiting']);
  expect(answerOf(await agent.send('Hi'))).toBe('Hello.');
  await expect.poll(() => onConsent.mock.calls).toHaveLength(1);
});

test("the page's server refuses duplicates, tells of list changes, and serves resources and prompts", async () => {
  const { host } = await start({ tools: [readOnly('own')] });
  expect(() => host.page.addTool(readOnly('own'))).toThrow(/Two of the page's tools are called "own"/);
  await host.listTools();
  const heard = [];
  host.on('list', (list) => heard.push(list));
  const cart = { items: 1 };
  host.page.addTool(readOnly('later'))();
  host.page.addResource({ uri: 'shop://cart', name: 'Cart', read: () => cart });
  host.page.addPrompt({
    name: 'care',
    arguments: [{ name: 'plant', required: true }],
    get: ({ plant }) => `Care for ${plant}`,
  });
  const unsubscribe = await host.subscribeResource('shop://cart', () => heard.push('changed'));
  cart.items = 2;
  host.page.resourceChanged('shop://cart');
  expect((await host.readResource('shop://cart')).contents).toEqual([
    { uri: 'shop://cart', mimeType: 'application/json', text: '{"items":2}' },
  ]);
  unsubscribe();
  host.page.resourceChanged('shop://cart');
  expect((await host.getPrompt('care', { plant: 'ferns' })).messages[0].content.text).toBe('Care for ferns');
  await expect(host.getPrompt('care')).rejects.toThrow(/needs "plant"/);
  for (const list of [await host.listResources(), await host.listPrompts()])
    expect([...new Set(list.map(({ server }) => server))]).toEqual(['page', 'gateway']);
  expect(heard).toEqual(['tools', 'tools', 'resources', 'prompts', 'changed']);
});
