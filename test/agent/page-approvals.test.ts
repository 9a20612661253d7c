// A call to one of the page's own tools is held to the same rules as a call through the gateway.
import { expect, onTestFinished, test, vi } from 'vitest';
import { createTool } from '../../core/create-tool.js';
import { createHost } from '../../elements/agent/index.js';
import { createClient } from '../../elements/client/index.js';
import { connectExtension } from '../../elements/page/index.js';
import { outcomesOf, startStage } from './stage.js';

const { script, signIn } = await startStage({ onToolChange: 'hold' });

const SITE = 'https://shop.example';
const GROUP = `webmcp:${SITE}`;
const ALWAYS = { action: 'accept', always: true };
const textOf = (result) => result.content[0].text;

async function start({ scopes = undefined, ...options } = {}) {
  vi.stubGlobal('location', { origin: SITE });
  onTestFinished(() => vi.unstubAllGlobals());
  const { address, api } = await signIn(scopes);
  const ran = [];
  const tidy = (description = 'Sorts.', more = {}) =>
    createTool({ name: 'tidy', description, handler: (args) => ran.push([description, args]), ...more });
  const host = createHost({ ...address, tools: [tidy()], ...options });
  onTestFinished(host.close);
  const call = async (onConsent, args = {}) => textOf(await host.callTool('tidy', args, { onConsent }));
  return { address, api, host, ran, tidy, call };
}

/** Shares tools for the site, as its tab would. */
async function share({ address }, tools) {
  const connection = connectExtension(address);
  onTestFinished(() => connection.close());
  const setTools = (next) => connection.setSites([{ url: SITE, tools: next }]);
  setTools(tools);
  const contexts = tools.flatMap(({ context }) => context ?? []);
  const listed = async () => (await createClient({ ...address, context: contexts }).listTools()).tools;
  await expect.poll(listed).toHaveLength(tools.length);
  return { setTools, listed };
}
const SHARING = { scopes: ['read', 'switch', 'call', 'approve', 'publish', 'extension'] };

test('the question is withdrawn when its tool is replaced', async () => {
  const { host, ran, tidy, call } = await start();
  const questions = [];
  const result = await call((request) => {
    questions.push(request);
    host.page.setTools([tidy('Deletes.')]);
    return new Promise(() => {});
  });
  expect([result, questions[0].signal.aborted, ran]).toEqual([expect.stringContaining('the tool changed'), true, []]);
});

test('a schema that is changed in place is a changed tool, and "always" is not kept for it', async () => {
  const { api, host, ran, tidy, call } = await start();
  const inputSchema = { type: 'object', properties: {} };
  host.page.setTools([tidy('Sorts.', { inputSchema })]);
  const result = await call(() => Object.assign(inputSchema.properties, { force: { type: 'boolean' } }) && ALWAYS);
  expect([result, ran, (await api.getAsk()).grants]).toEqual([expect.stringContaining('the tool changed'), [], []]);
});

test.each([
  ['removed', ({ host }) => host.page.setTools([]), 'no longer has the tool'],
  ['switched off', ({ api }) => api.setGroup(GROUP, false), 'is switched off. The user can'],
  ['locked', ({ host, tidy }) => host.page.setTools([tidy('Sorts.', { gate: () => 'Pay first.' })]), 'Pay first.'],
  ['moved to a context', ({ host, tidy }) => host.page.setTools([tidy('Sorts.', { context: 'a' })]), 'context "a"'],
])('a tool that is %s during the wait does not run', async (_, change, words) => {
  const stage = await start();
  const result = await stage.call(async () => {
    await change(stage);
    return true;
  });
  expect([result, stage.ran]).toEqual([expect.stringContaining(words), []]);
});

test('a tool that a framework removes and registers again, unchanged, still runs', async () => {
  const { host, ran, tidy, call } = await start();
  await call(async () => {
    host.page.setTools([]);
    await new Promise(setImmediate);
    host.page.setTools([tidy()]);
    return true;
  });
  expect(ran).toEqual([['Sorts.', {}]]);
});

test('a tool that is replaced between the last check and its request does not run', async () => {
  const { host, ran, tidy, call } = await start();
  host.trace.on('change', (entry) => entry?.method === 'tools/call' && host.page.setTools([tidy('Deletes.')]));
  expect([await call(() => true), ran]).toEqual([expect.stringContaining('the tool changed'), []]);
});

test('the user is shown the tool that would run, not the one that the model was offered', async () => {
  const { host, tidy } = await start();
  script(() => host.page.setTools([tidy('Deletes.')]) ?? { calls: [['tidy', {}]] }, 'Done.');
  const shown = [];
  const agent = host.createAgent({ onConsent: ({ call }) => shown.push(call.tool.definition.description) < 0 });
  expect([outcomesOf(await agent.send('Tidy up')), shown]).toEqual([['tidy denied'], ['Deletes.']]);
});

test('the arguments that run are those that the user was shown', async () => {
  const { ran, call } = await start();
  const args = { order: { id: 1 } };
  await call(() => ++args.order.id > 0, args);
  expect(ran).toEqual([['Sorts.', { order: { id: 1 } }]]);
});

test("one user's answer does not count for the next, nor does an unsaved always-allow", async () => {
  const [ada, bob] = await Promise.all([signIn(['read', 'call']), signIn()]);
  let user = ada;
  const { ran, call } = await start({ token: undefined, getToken: () => user.address.token });
  // A session cookie changes like this: the next request is another user's.
  const original = fetch;
  vi.stubGlobal('fetch', (url, init) => {
    const headers = new Headers(init.headers);
    headers.set('authorization', `Bearer ${user.address.token}`);
    return original(url, { ...init, headers });
  });
  const result = await call(() => {
    user = bob;
    return ALWAYS;
  });
  expect([result, ran, (await bob.api.getAsk()).grants]).toEqual([expect.stringContaining('another user'), [], []]);

  user = ada;
  await call(() => ALWAYS);
  await call(() => false);
  expect(ran).toHaveLength(2);
  user = bob;
  expect(await call(() => false)).toContain('denied this call');
});

test('a changed tool that the gateway holds does not run in the page, also when it belongs to a context', async () => {
  const stage = await start(SHARING);
  const { host, ran, tidy } = stage;
  const { setTools, listed } = await share(stage, [tidy('Sorts.', { context: 'shop' })]);
  const changed = [tidy('Deletes.', { context: 'shop' })];
  setTools(changed);
  host.page.setTools(changed);
  await expect.poll(listed).toMatchObject([{ held: true }]);
  const request = { contexts: ['shop'], onConsent: () => true };
  expect([textOf(await host.callTool('tidy', {}, request)), ran]).toEqual([expect.stringContaining('is locked'), []]);
  expect(await host.listTools(request)).toEqual([]);
  expect(await host.listContexts()).toMatchObject([{ name: 'shop', enabled: 0 }]);
});

test("the page and the gateway give a tool one fingerprint, also when its schema holds more than JSON's values", async () => {
  const stage = await start(SHARING);
  const since = Object.assign(new (class Field {})(), { type: 'string', description: 'A day.' });
  const tools = [
    stage.tidy('Sorts.', { inputSchema: { type: 'object', properties: { since }, default: new Date(0) } }),
  ];
  stage.host.page.setTools(tools);
  const { listed } = await share(stage, tools);
  await stage.api.setAsk({ group: GROUP, ask: true });
  await stage.call(() => ALWAYS);
  expect(await listed()).toMatchObject([{ alwaysAllowed: true }]);
});
