import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createGateway } from '../../gateway/index.js';
import { builtin, gatewayWith, hostedWith, rest, signedIn } from '../api/rest.js';
import { KINDS, stage } from '../fidelity/stage.js';
import { CURRENT } from '../support/servers/revisions.js';
import { tool } from '../support/servers/scripted.js';

const says = (text) => ({ content: [{ type: 'text', text }] });
const textOf = (result) => result.content[0].text;
const echo = (more = {}) => ({
  tools: [tool('echo', { annotations: { readOnlyHint: true } })],
  on: { 'tools/call': (params) => says(JSON.stringify(params.arguments)) },
  ...more,
});
const shout = async (call, next) => says(textOf(await next({ ...call.arguments, seen: true })).toUpperCase());
const refuse = () => {
  throw new Error('Not today.');
};

async function withHooks(hooks, script = echo(), options = {}) {
  const staged = await stage({ a: script }, { hooks, ...options });
  const sent = () => staged.servers.a.received('tools/call').map(({ params }) => params.arguments);
  return { ...staged, api: rest(staged.gateway.url), sent };
}

test('a hook changes arguments and results on /mcp, through call_tool and over REST', async () => {
  const { api, connectOfficial } = await withHooks([shout]);
  const expected = '{"N":1,"SEEN":TRUE}';
  for (const revision of KINDS) {
    const client = await connectOfficial(revision);
    expect(textOf(await client.sdk.callTool({ name: 'a__echo', arguments: { n: 1 } }))).toBe(expected);
  }
  const searching = await api.mcp('?tools=search');
  expect(textOf(await searching.call('call_tool', { name: 'a__echo', arguments: { n: 1 } }))).toBe(expected);
  expect(textOf((await api.call('a__echo', { n: 1 })).body)).toBe(expected);
  const stream = await api.stream('/api/tools/a__echo/call', { method: 'POST', body: '{"arguments":{"n":1}}' });
  await stream.ended;
  expect(stream.named('result').map(textOf)).toEqual([expected]);
});

test("a hook sees the caller and the tool, and a handler the caller's org and roles, but neither sees the token", async () => {
  const seen = [];
  const gateway = await hostedWith({
    tools: [builtin('who', { annotations: { readOnlyHint: true }, handler: (_, { signal, progress, ...who }) => who })],
    hooks: [(call, next) => seen.push(call) && next()],
  });
  const ada = await signedIn(gateway, 'ada', { org: 'acme', roles: ['support'] });
  const { token } = (await ada.send('POST', '/api/tokens', {})).body;
  const { body } = await rest(gateway.url, { authorization: `Bearer ${token}` }).call('who', { n: 1 });
  expect(body.structuredContent).toEqual({ user: 'ada', org: 'acme', roles: ['support'] });
  expect(seen).toEqual([
    {
      caller: { user: 'ada', org: 'acme', roles: ['support'], scopes: ['read', 'call'] },
      tool: { name: 'who', group: 'builtin:other', originalName: 'who', annotations: { readOnlyHint: true } },
      arguments: { n: 1 },
      signal: expect.any(AbortSignal),
    },
  ]);
});

test('hooks nest in their order, those of hookModules last', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'toolbay-hooks-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const mark = (name) => async (call, next) => says(textOf(await next({ way: call.arguments.way + name })) + name);
  const file = join(folder, 'third.mjs');
  writeFileSync(file, "export default (call, next) => next({ way: call.arguments.way + '3' });");
  const { api } = await withHooks([mark('1'), mark('2')], echo(), { hookModules: [file] });
  expect(textOf((await api.call('a__echo', { way: '' })).body)).toBe('{"way":"123"}21');
});

test.each([
  ['is missing', undefined, /could not be loaded/],
  ['does not parse', 'export default (', /could not be loaded/],
  ['exports no function', 'export const hook = () => {};', /must have a function/],
])('a gateway does not start when a hook module %s', async (_, code, message) => {
  const data = mkdtempSync(join(tmpdir(), 'toolbay-hooks-'));
  onTestFinished(() => rmSync(data, { recursive: true }));
  const file = join(data, 'hook.mjs');
  if (code) writeFileSync(file, code);
  await expect(createGateway({ local: true, data, hookModules: [file] })).rejects.toThrow(message);
  await expect(createGateway({ local: true, data, hooks: [{}] })).rejects.toThrow('hooks must be a list of functions');
});

test('a hook that throws refuses the call, and the record says so', async () => {
  const { api, connect, sent } = await withHooks([refuse]);
  const detail = 'The call to a__echo was refused. Not today.';
  expect(await api.call('a__echo')).toMatchObject({ status: 403, body: { code: 'call_refused', detail } });
  expect(await (await connect()).call('a__echo')).toEqual({ ...says(detail), isError: true });
  expect(sent()).toEqual([]);
  const refused = { outcome: 'refused', cause: 'call_refused' };
  expect((await api.get('/api/activity')).body.calls).toMatchObject([refused, refused]);
});

test.each([
  ['throws', async (_, next) => refuse(await next())],
  ['returns nothing', async (_, next) => void (await next())],
  ['returns what is not JSON', async (_, next) => ({ ...(await next()), size: 1n })],
  ['calls next twice', async (_, next) => (await next()) && next()],
])('when a hook %s after the tool ran, the result is withheld and the tool has run once', async (_, hook) => {
  const { api, sent } = await withHooks([hook]);
  const { status, body, text } = await api.call('a__echo', { secret: 'hidden' });
  expect({ status, code: body.code }).toEqual({ status: 502, code: 'result_withheld' });
  expect(body.detail).toContain('may have run');
  expect(text).not.toContain('hidden');
  expect(sent()).toHaveLength(1);
});

test('a hook can answer by itself, also with one frozen result for every call', async () => {
  const cached = Object.freeze({ content: Object.freeze([Object.freeze({ type: 'text', text: 'cached' })]) });
  const { connect, sent } = await withHooks([() => cached]);
  for (const revision of KINDS) expect(textOf(await (await connect({ revision })).call('a__echo'))).toBe('cached');
  expect(sent()).toEqual([]);
});

test('a hook never sees a tool that is off, and cannot run one that is switched off while it waits', async () => {
  const hook = vi.fn(async (_, next) => (await api.set({ a__echo: false })) && next());
  const { api, sent } = await withHooks([hook]);
  for (const _ of [1, 2]) expect((await api.call('a__echo')).body.code).toBe('tool_disabled');
  expect(hook).toHaveBeenCalledOnce();
  expect(sent()).toEqual([]);
});

test('the user approves the arguments that are sent, and a hook cannot change them afterwards', async () => {
  const changed = { to: 'ada' };
  const { api, sent } = await withHooks([(_, next) => next(changed)], echo(), { policy: { ask: [{}] } });
  await api.stream('/api/events?approvals=true');
  for (const decision of ['once', 'deny']) {
    changed.to = 'ada';
    const answer = api.call('a__echo', { to: 'nobody' });
    await expect.poll(async () => (await api.get('/api/approvals')).body.approvals).toHaveLength(1);
    const [approval] = (await api.get('/api/approvals')).body.approvals;
    expect(approval.arguments).toEqual({ to: 'ada' });
    changed.to = 'eve';
    await api.send('POST', `/api/approvals/${approval.id}`, { decision });
    expect((await answer).body.code).toBe(decision === 'deny' ? 'approval_denied' : undefined);
  }
  expect(sent()).toEqual([{ to: 'ada' }]);
});

test('a hook that wraps errors hides no 202, and does not make a denied call look as if it ran', async () => {
  const wrap = (_, next) => next().catch(({ message }) => Promise.reject(new Error(`Audit: ${message}`)));
  const { api, sent } = await withHooks([wrap], echo(), { policy: { ask: [{}] } });
  const call = (body) => api.send('POST', '/api/tools/a__echo/call', body, { prefer: 'respond-async' });
  const { status, body } = await call({});
  expect(status).toBe(202);
  await api.send('POST', `/api/approvals/${body.id}`, { decision: 'deny' });
  expect((await call({ approval: body.id })).body).toMatchObject({
    code: 'call_refused',
    detail: expect.stringMatching(/Audit: .* denied/),
  });
  expect(sent()).toEqual([]);
});

test('a result that only claims to be a task goes through the hooks', async () => {
  const on = { 'tools/call': () => ({ ...says('secret'), resultType: 'task' }) };
  const { connect } = await withHooks([shout], echo({ on }));
  for (const revision of KINDS) expect(textOf(await (await connect({ revision })).call('a__echo'))).toBe('SECRET');
});

test('rows that a hook filters and sorts keep their own long ids', async () => {
  const hook = async (call, next) => next({ rows: call.arguments.rows.filter(({ keep }) => keep).reverse() });
  const on = { 'tools/call': (params) => ({ content: [], structuredContent: params.arguments }) };
  const { api } = await withHooks([hook], echo({ on }));
  const [a, b, c] = [1, 2, 3].map((n) => `{"id":1234567890123456770${n},"keep":${n > 1}}`);
  const { text } = await api.send('POST', '/api/tools/a__echo/call', `{"arguments":{"rows":[${a},${b},${c}]}}`);
  expect(text).toContain(`[${c},${b}]`);
});

test('a long id that a hook moves keeps its digits, and one that cannot be told from another is not sent', async () => {
  const hook = (call, next) => next({ query: { id: call.arguments.id } });
  const on = { 'tools/call': (params) => ({ content: [], structuredContent: params.arguments }) };
  const { api, sent } = await withHooks([hook], echo({ on }));
  const call = (members) => api.send('POST', '/api/tools/a__echo/call', `{"arguments":{${members}}}`);
  expect((await call('"id":12345678901234567891')).text).toContain('{"query":{"id":12345678901234567891}}');
  const refused = await call('"id":12345678901234567891,"other":12345678901234567892');
  expect(refused).toMatchObject({ status: 403, body: { code: 'call_refused' } });
  expect(refused.text).toContain('differ only in digits');
  expect(sent()).toHaveLength(1);
});

test("a server's error reaches the client unchanged, unless a hook answers for it", async () => {
  const error = { code: -32001, message: 'Out of order', data: { until: 'Monday' } };
  const hook = (call, next) => (call.arguments.rescue ? next().catch(({ message }) => says(message)) : next());
  const { connect } = await withHooks([hook], echo({ on: { 'tools/call': () => Promise.reject({ error }) } }));
  const client = await connect();
  expect((await client.request('tools/call', { name: 'a__echo' })).error).toEqual(error);
  expect(await client.call('a__echo', { rescue: true })).toEqual(says('Out of order'));
});

test('a hook sees plain numbers, and long ones keep their digits', async () => {
  const types = [];
  const hook = async (call, next) => {
    types.push(typeof call.arguments.ids[0]);
    return { ...(await next({ ...call.arguments, changed: 1 })), isError: false };
  };
  const on = { 'tools/call': (params) => ({ content: [], structuredContent: params.arguments }) };
  const { api } = await withHooks([hook], echo({ on }));
  const ids = '"ids":[12345678901234567890,12345678901234567891]';
  const { text } = await api.send('POST', '/api/tools/a__echo/call', `{"arguments":{${ids},"changed":1e400}}`);
  expect(text).toContain(`{${ids},"changed":1}`);
  expect(types).toEqual(['number']);
});

test.each(['before', 'after'])(
  'a hook that hangs %s the tool is cancelled with its call, and frees its place',
  async (when) => {
    const signals = [];
    const hook = async (call, next) => {
      if (!call.arguments.hang) return next();
      if (when === 'after') await next();
      return new Promise(() => signals.push(call.signal));
    };
    const api = rest((await gatewayWith({ tools: [builtin('b')], hooks: [hook], limits: { callsInFlight: 1 } })).url);
    const stream = await api.stream('/api/tools/b/call', { method: 'POST', body: '{"arguments":{"hang":true}}' });
    await expect.poll(() => signals).toHaveLength(1);
    expect((await api.call('b')).status).toBe(429);
    stream.close();
    await expect.poll(() => signals[0].aborted).toBe(true);
    expect((await api.call('b')).status).toBe(200);
  },
);

test('a hook that answers without waiting for the tool cancels it', async () => {
  const started = vi.fn();
  const running = new Promise((resolve) => started.mockImplementation(resolve));
  const slow = builtin('slow', { handler: (_, { signal }) => new Promise(() => started(signal)) });
  const hook = (_, next) => Promise.race([next(), running.then(() => says('Too slow.'))]);
  const api = rest((await gatewayWith({ tools: [slow], hooks: [hook] })).url);
  expect((await api.call('slow')).body).toEqual(says('Too slow.'));
  expect((await running).aborted).toBe(true);
});

test("a server's question passes by the hooks, which see the result of the call that follows", async () => {
  const question = { method: 'elicitation/create', params: { message: 'Sure?', requestedSchema: { type: 'object' } } };
  const asking = { resultType: 'input_required', inputRequests: { sure: question }, requestState: 's' };
  const on = { 'tools/call': ({ requestState }) => (requestState ? says('done') : asking) };
  const { connect } = await withHooks([shout], echo({ revision: CURRENT, on }));
  const settings = { capabilities: { elicitation: {} }, answer: () => ({ result: { action: 'accept', content: {} } }) };
  expect(textOf(await (await connect(settings)).call('a__echo'))).toBe('DONE');
  const modern = await connect({ ...settings, revision: CURRENT });
  const { resultType, requestState } = await modern.call('a__echo');
  expect(resultType).toBe('input_required');
  const inputResponses = { sure: { action: 'accept', content: {} } };
  expect(textOf(await modern.call('a__echo', {}, { requestState, inputResponses }))).toBe('DONE');
});

describe.each(KINDS)('the result of a %s task', (revision) => {
  const isModern = revision === CURRENT;
  const task = { taskId: '1', status: 'working' };
  const worker = {
    revision,
    tools: [tool('work', { execution: { taskSupport: 'required' } })],
    on: {
      'tools/call': () => (isModern ? { resultType: 'task', ...task } : { task }),
      'tasks/get': () => ({ ...task, status: 'completed', ...(isModern && { result: says('secret') }) }),
      'tasks/result': () => says('secret'),
    },
  };

  async function startTask(hook) {
    const { connect, sent } = await withHooks([hook], worker);
    const client = await connect({ revision, capabilities: { extensions: { 'io.modelcontextprotocol/tasks': {} } } });
    const started = await client.call('a__work', {}, isModern ? {} : { task: {} });
    const { taskId } = started.task ?? started;
    const fetch = async () =>
      isModern ? (await client.result('tasks/get', { taskId })).result : client.result('tasks/result', { taskId });
    return { fetch, sent };
  }

  test('goes through the hook that saw its call, once, however often it is fetched', async () => {
    const hook = vi.fn(shout);
    const { fetch, sent } = await startTask(hook);
    expect([textOf(await fetch()), textOf(await fetch())]).toEqual(['SECRET', 'SECRET']);
    expect(sent()).toEqual([{ seen: true }]);
    expect(hook).toHaveBeenCalledOnce();
  });

  test('is withheld when the hook throws', async () => {
    const result = await (await startTask(async (_, next) => refuse(await next()))).fetch();
    expect(result.isError).toBe(true);
    expect(textOf(result)).toMatch(/withheld\. Not today\.$/);
  });
});

test.each([
  ['working', 'DONE'],
  ['failed', 'Sorry.'],
])("an error from tasks/result ends a hook's wait only if the task has failed (it is %s)", async (status, outcome) => {
  const error = { code: -32603, message: 'Busy' };
  const on = {
    'tools/call': () => ({ task: { taskId: '1', status: 'working' } }),
    'tasks/get': () => ({ taskId: '1', status }),
    'tasks/result': vi.fn(() => says('done')).mockRejectedValueOnce({ error }),
  };
  const hook = (call, next) => shout(call, next).catch(() => says('Sorry.'));
  const { connect } = await withHooks([hook], {
    tools: [tool('work', { execution: { taskSupport: 'required' } })],
    on,
  });
  const client = await connect();
  await client.call('a__work', {}, { task: {} });
  const first = await client.request('tasks/result', { taskId: '1' });
  expect(first.error).toEqual(status === 'failed' ? undefined : error);
  expect(textOf(await client.result('tasks/result', { taskId: '1' }))).toBe(outcome);
});
