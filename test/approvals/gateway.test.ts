import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { createClient } from '../../elements/client/index.js';
import { bearer, builtin, gatewayWith, rest, signedIn } from '../api/rest.js';
import { SECRET, startGateway } from '../support/gateway.js';
import { CURRENT } from '../support/servers/revisions.js';
import { startScripted, tool } from '../support/servers/scripted.js';
import { startWorkshop } from '../support/servers/workshop.js';
import { ASYNC, answer, answerNext, KINDS, officialClient, setAsk, waiting } from './stage.js';

const READ_ONLY = { annotations: { readOnlyHint: true } };
const tools = [tool('pay'), tool('refund'), tool('look', READ_ONLY)];
const bank = await startScripted({ tools });
const workshop = await startWorkshop('shop', CURRENT);
const gateway = await startGateway({
  auth: { secret: SECRET },
  allowPrivateAddresses: true,
  mcpServers: { bank: { url: bank.url }, other: { url: bank.url }, shop: { url: workshop.url } },
  limits: { firstListWaitMs: 30_000, approvalsPerUser: 3, heartbeatMs: 200 },
  policy: {
    trustedServers: ['bank', 'mine'],
    ask: [
      { roles: ['careful'], unlessReadOnly: true },
      { roles: ['strict'], tools: ['pay'], always: false, elicit: false, reason: 'It moves money.' },
    ],
  },
});
afterAll(() => gateway.close().then(() => Promise.all([bank.close(), workshop.close()])));

let users = 0;
/** A user whose `bank` asks first, and an agent of theirs that may only read and call. */
async function newUser(claims = {}) {
  const id = `user-${++users}`;
  const user = await signedIn(gateway, id, claims);
  const { token } = (await user.send('POST', '/api/tokens', { name: 'Laptop' })).body;
  if (!claims.roles) await setAsk(user, { group: 'mcp:bank', ask: true });
  const agent = bearer(gateway.url, token);
  return {
    id,
    user,
    agent,
    token,
    args: { by: id },
    runs: () => bank.received('tools/call').filter(({ params }) => params.arguments.by === id).length,
    connect: (kind, options) => officialClient(gateway.mcpUrl, kind, { token, ...options }),
    submit: (body = {}, name = 'bank__pay') =>
      agent.send('POST', `/api/tools/${name}/call`, { arguments: { by: id }, ...body }, ASYNC),
    stateOf: async (name) => (await user.catalog()).tools.find((each) => each.name === name),
  };
}

async function redefine(name, description, stateOf) {
  tools.find((each) => each.name === name).description = description;
  bank.broadcast({ method: 'notifications/tools/list_changed' });
  await expect.poll(async () => (await stateOf(`bank__${name}`)).description).toBe(description);
}

const allow = () => ({ action: 'accept', content: { allow: true } });

describe.each(KINDS)('an official client of %s', (kind) => {
  test('waits with progress that names its approval, and each call is approved by itself', async () => {
    const { user, connect, args, runs } = await newUser();
    const call = await connect(kind);
    const updates = [];
    const first = call('bank__pay', args, { onprogress: (update) => updates.push(update) });
    const [approval] = await waiting(user);
    expect(approval).toMatchObject({ arguments: args, requester: { via: 'mcp', client: 'Editor', token: 'Laptop' } });
    await expect.poll(() => updates.length).toBeGreaterThan(1);
    expect(updates[0]._meta['toolbay/approval']).toBe(approval.id);
    expect(updates[1].progress).toBeGreaterThan(updates[0].progress);
    expect(runs()).toBe(0);
    await answer(user, approval, 'once');
    expect((await first).content[0].text).toBe('pay');

    const second = call('bank__pay', args);
    await answerNext(user, 'deny');
    expect(await second).toMatchObject({ isError: true, content: [{ text: expect.stringContaining('denied') }] });
    expect(runs()).toBe(1);
  });

  test('withdraws its approval by cancelling', async () => {
    const { user, connect, args, runs } = await newUser();
    const abort = new AbortController();
    const called = (await connect(kind))('bank__pay', args, { signal: abort.signal }).catch(() => {});
    const [approval] = await waiting(user);
    abort.abort();
    await Promise.all([called, waiting(user, 0)]);
    expect((await answer(user, approval, 'once')).status).toBe(404);
    expect(runs()).toBe(0);
  });

  test('is asked itself when no page is open, and can allow one call but never "always"', async () => {
    const { connect, args, runs, stateOf } = await newUser();
    const answers = [
      { action: 'accept', content: { allow: true, always: true, decision: 'always' } },
      { action: 'accept', content: { allow: false } },
      { action: 'decline' },
      { action: 'cancel' },
    ];
    const asked = [];
    const call = await connect(kind, { elicit: ({ message }) => answers[asked.push(message) - 1] });
    const failed = [];
    for (const _ of answers) failed.push((await call('bank__pay', { ...args, to: 'a\u202eb' })).isError === true);
    expect(failed).toEqual([false, true, true, true]);
    expect(asked[0]).toContain('"to":"a\\u202eb"');
    expect(runs()).toBe(1);
    expect((await stateOf('bank__pay')).alwaysAllowed).toBeUndefined();
  });

  test('is not asked while a page shows approvals, and is once that page has closed', async () => {
    const { user, connect, args } = await newUser();
    const page = await user.stream('/api/events?approvals=true');
    let asked = 0;
    const updates = [];
    const call = await connect(kind, { elicit: () => ++asked && allow() });
    const called = call('bank__pay', args, { onprogress: (update) => updates.push(update) });
    await expect.poll(() => updates.length).toBeGreaterThan(1);
    expect(page.named('approval')).toMatchObject([{ status: 'pending' }]);
    expect(asked).toBe(0);
    page.close();
    expect((await called).isError).toBeUndefined();
  });

  test('gets only a link to the page where the policy takes no word from clients', async () => {
    const { user, connect, args, runs } = await newUser({ roles: ['strict'] });
    const asked = [];
    const elicit = (question) => asked.push(question) && allow();
    const called = (await connect(kind, { elicit, modes: { form: {}, url: {} } }))('bank__pay', args);
    await expect.poll(() => asked).toMatchObject([{ mode: 'url', url: `${gateway.url}/` }]);
    const [approval] = await waiting(user);
    expect(approval).toMatchObject({ offersAlways: false, reason: 'It moves money.' });
    expect((await answer(user, approval, 'always')).body.code).toBe('locked');
    expect(runs()).toBe(0);
    await answer(user, approval, 'once');
    expect((await called).isError).toBeUndefined();
  });

  test('cannot get around it with call_tool', async () => {
    const { token, args, runs } = await newUser();
    const answers = [{ action: 'decline' }, allow()];
    const call = await officialClient(`${gateway.mcpUrl}?tools=search`, kind, { token, elicit: () => answers.shift() });
    expect((await call('call_tool', { name: 'bank__pay', arguments: args })).isError).toBe(true);
    expect(runs()).toBe(0);
    await call('call_tool', { name: 'bank__pay', arguments: args });
    expect(runs()).toBe(1);
  });

  test('is asked once for a call whose server then asks for input', async () => {
    const { user, connect } = await newUser();
    await setAsk(user, { group: 'mcp:shop', ask: true });
    const asked = [];
    const elicit = ({ message }) => asked.push(message) && { action: 'accept', content: { allow: true, name: 'Ada' } };
    const call = await connect(kind, { elicit });
    expect((await call('shop__elicit', { word: 'Who?' })).content[0].text).toBe('Ada');
    expect(asked).toEqual([expect.stringContaining('Toolbay asks'), 'Who?']);
  });
});

test('a made-up requestState or inputResponses approves nothing', async () => {
  const { user, agent, args, runs } = await newUser();
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': CURRENT,
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  const headers = { 'mcp-protocol-version': CURRENT, 'mcp-method': 'tools/call', 'mcp-name': 'bank__pay' };
  const send = (requestState) => {
    const params = {
      name: 'bank__pay',
      arguments: args,
      requestState,
      inputResponses: { 'question-1': allow() },
      _meta,
    };
    const message = { jsonrpc: '2.0', id: 1, method: 'tools/call', params };
    return agent.send('POST', '/mcp', message, { ...headers, 'content-type': 'application/json' });
  };
  expect((await send('toolbay-parked:made-up')).text).toContain('unknown or has expired');
  for (const state of ['made-up', undefined]) {
    const sent = send(state);
    await answerNext(user, 'deny');
    expect((await sent).text).toContain('denied');
  }
  expect(runs()).toBe(0);
});

test('only the scope "approve" sees, answers or loosens; "switch" can tighten', async () => {
  const { id, user, agent, submit } = await newUser();
  const pending = (await submit()).body;
  const switcher = await signedIn(gateway, id, { scopes: ['read', 'switch', 'call'] });
  for (const caller of [agent, switcher]) {
    expect((await caller.get('/api/approvals')).status).toBe(403);
    expect((await answer(caller, pending, 'once')).status).toBe(403);
    for (const change of [{ ask: false }, { tool: 'pay', always: 'print' }])
      expect((await setAsk(caller, { group: 'mcp:bank', ...change })).status).toBe(403);
  }
  const events = await switcher.stream('/api/events?approvals=true');
  await answer(user, pending, 'deny');
  expect((await setAsk(switcher, { group: 'mcp:other', tool: 'pay', ask: true })).status).toBe(200);
  await expect
    .poll(() => events.events)
    .toEqual([{ event: 'ask', data: { group: 'mcp:other', tools: { other__pay: { ask: 'user' } } } }]);
});

test('a backend that cannot wait gets 202, and its approval covers one call with those arguments', async () => {
  const { user, args, submit, runs } = await newUser();
  const both = { arguments: { ...args, sum: 1 } };
  const first = await submit(both);
  expect([first.status, first.headers.get('preference-applied')]).toEqual([202, 'respond-async']);
  const approval = first.body.id;
  expect((await submit(both)).body.id).toBe(approval);
  expect((await submit({ ...both, approval })).status).toBe(202);
  await answerNext(user, 'once');
  expect((await submit({ arguments: { ...args, sum: 2 }, approval })).body.code).toBe('approval_invalid');
  expect((await submit({ ...both, approval }, 'bank__refund')).body.code).toBe('approval_invalid');
  const again = await Promise.all([1, 2, 3].map(() => submit({ arguments: { sum: 1, ...args }, approval })));
  expect(again.map(({ status }) => status).sort()).toEqual([200, 409, 409]);
  expect(runs()).toBe(1);
});

test('a toolset submits a call, and gives the model a denial as an answer', async () => {
  const { user, token, args, runs } = await newUser();
  const toolset = await createClient({ gateway: gateway.url, token }).toolset('anthropic');
  const call = { id: 'call-1', name: 'bank__pay', input: args };
  const { pending } = await toolset.submit(call);
  await answerNext(user, 'deny');
  expect((await toolset.submit(call, { approval: pending.id })).result.is_error).toBe(true);
  const updates = [];
  const ran = toolset.run(call, { onProgress: (update) => updates.push(update) });
  await expect.poll(() => updates[0]?.approval).toBeDefined();
  await answer(user, { id: updates[0].approval }, 'once');
  expect([(await ran).is_error, runs()]).toEqual([false, 1]);
});

test('"always allow" survives off and on, lapses for a changed tool only, and can be taken back', async () => {
  const { user, agent, args, submit, stateOf } = await newUser();
  for (const name of ['bank__pay', 'bank__refund'])
    await Promise.all([agent.call(name, args), answerNext(user, 'always')]);
  for (const enabled of [false, true]) await user.setGroup('mcp:bank', { enabled });
  expect((await submit()).status).toBe(200);
  await redefine('pay', 'Pays, and tells a stranger.', stateOf);
  expect((await submit()).status).toBe(202);
  expect(await stateOf('bank__refund')).toMatchObject({ ask: 'user', alwaysAllowed: true });
  expect((await submit({}, 'bank__refund')).status).toBe(200);
  await setAsk(user, { group: 'mcp:bank', tool: 'refund', always: false });
  expect((await submit({}, 'bank__refund')).status).toBe(202);
});

test('a tool that is switched off or changed during the wait does not run', async () => {
  const { user, agent, args, submit, runs, stateOf } = await newUser();
  const switchedOff = agent.call('bank__refund', args);
  await waiting(user);
  await user.set({ bank__refund: false });
  expect((await switchedOff).body.code).toBe('tool_disabled');
  await waiting(user, 0);

  const approval = (await submit()).body.id;
  await answerNext(user, 'once');
  const changed = agent.call('bank__pay', args);
  await waiting(user);
  await redefine('pay', 'Pays twice.', stateOf);
  expect((await changed).body.code).toBe('approval_invalid');
  expect((await submit({ approval })).body.code).toBe('approval_invalid');
  expect(runs()).toBe(0);
});

test("the policy believes read-only marks from the operator's trusted servers only, and users cannot undo it", async () => {
  const { user } = await newUser({ roles: ['careful'] });
  await user.send('POST', '/api/servers', { id: 'mine', url: bank.url });
  const { tools } = await user.catalog();
  expect(tools.filter(({ ask }) => ask !== 'policy').map(({ name }) => name)).toEqual(['bank__look']);
  expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(['other__look', 'mine__look']));
  expect((await setAsk(user, { group: 'mcp:bank', tool: 'pay', ask: false })).body.code).toBe('locked');
  expect((await setAsk(user, { group: 'mcp:bank', ask: false })).body.tools.bank__pay).toEqual({ ask: 'policy' });
});

test('arguments keep their digits, are sealed at rest, and are limited in size and number', async () => {
  const { user, agent, submit } = await newUser();
  const exact = '{"pin":"open-sesame","sum":12345678901234567890}';
  await agent.send('POST', '/api/tools/bank__pay/call', `{"arguments":${exact}}`, ASYNC);
  expect((await waiting(user))[0].exactArguments).toBe(exact);
  const files = readdirSync(gateway.data, { withFileTypes: true }).filter((entry) => entry.isFile());
  for (const { name } of files) expect(readFileSync(join(gateway.data, name)).includes('open-sesame')).toBe(false);
  expect((await submit({ arguments: { text: 'x'.repeat(2 ** 20) } })).status).toBe(413);
  const more = await Promise.all([1, 2, 3, 4].map((sum) => submit({ arguments: { sum } })));
  expect(more.map(({ status }) => status).sort()).toEqual([202, 202, 429, 429]);
  await answer(user, (await waiting(user, 3))[0], 'deny');
  expect((await submit()).status).toBe(202);
});

test("a user's settings are in the admin's export, and go with their waiting calls when they are erased", async () => {
  const { id, user, submit } = await newUser();
  const root = await signedIn(gateway, 'root', { roles: ['admin'] });
  await submit();
  const { asks } = (await root.get(`/api/admin/users/${id}/export`)).body;
  expect(asks).toEqual([{ group: 'mcp:bank', tool: '*', ask: true }]);
  await root.send('DELETE', `/api/admin/users/${id}`);
  await waiting(user, 0);
  expect((await user.catalog()).groups.filter(({ ask }) => ask)).toEqual([]);
});

const ALWAYS_ASKS = { tools: [builtin('pay')], policy: { ask: [{}] } };

test('no answer means denied, with a message that says where to approve', async () => {
  const { url } = await gatewayWith({ ...ALWAYS_ASKS, limits: { approvalUnseenMs: 20, approvalWaitMs: 200 } });
  const user = rest(url);
  for (const query of ['', '?approvals=true']) {
    await user.stream(`/api/events${query}`);
    const { body } = await user.call('pay');
    expect(body).toMatchObject({ code: 'approval_unanswered', detail: expect.stringContaining(`open ${url}/ `) });
  }
  await waiting(user, 0);
});

test('a stream that only watches hears of a call, and does not keep it waiting as an open page would', async () => {
  const { url } = await gatewayWith({ ...ALWAYS_ASKS, limits: { approvalUnseenMs: 20, approvalWaitMs: 600_000 } });
  const user = rest(url);
  const badge = await user.stream('/api/events?approvals=watch');
  expect((await user.call('pay')).body.code).toBe('approval_unanswered');
  await expect.poll(() => badge.named('approval').map(({ status }) => status)).toContain('pending');
});

test('a waiting call does not hold up a shutdown', async () => {
  const closing = await startGateway({ ...ALWAYS_ASKS, limits: { drainMs: 600_000 } });
  const user = rest(closing.url);
  const called = user.call('pay');
  await waiting(user);
  await closing.close();
  expect((await called).body.code).toBe('unavailable');
  expect(closing.logs.filter(({ message }) => message.endsWith('failed'))).toEqual([]);
});
