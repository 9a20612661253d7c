import { eq } from 'drizzle-orm';
import { expect, onTestFinished, test, vi } from 'vitest';
import { maskConfig } from '../../gateway/config/file/secrets.js';
import { normaliseOptions } from '../../gateway/config/normalise.js';
import { endOfPeriod } from '../../gateway/features/llm/budget.js';
import { maskInError } from '../../gateway/features/llm/key-mask.js';
import { openGateway } from '../../gateway/open-gateway.js';
import { openDatabase } from '../../gateway/store/test-support/with-features.js';
import { bearer, gatewayWith, hostedWith, rest, signedIn } from '../api/rest.js';
import { sandbox } from '../cli/sandbox.js';
import { findRequestFault } from '../support/model/request-rules.js';
import { MODEL_KEY } from '../support/model/scripted-model.js';
import { listenOnLoopback } from '../support/servers/loopback.js';
import { gate, startStage } from './stage.js';

const { gateway, model, script, signIn } = await startStage({
  llm: { models: ['o3*'], budget: { tokens: 3500, per: 'month' } },
});
const messages = [{ role: 'user', content: 'Hello?' }];
const never = new Promise(() => {});

function withModel(caller, { url } = gateway) {
  const ask = (more = {}) => caller.send('POST', '/api/llm', { messages, ...more });
  return { ...caller, url, ask, used: async () => (await caller.get('/api/llm')).body.budget.used };
}
const newUser = async (...signing) => withModel(bearer(gateway.url, (await signIn(...signing)).address.token));
const eventsOf = ({ text }) =>
  [...text.matchAll(/^data: (.*)$/gm)].map(([, data]) => (data === '[DONE]' ? data : JSON.parse(data)));

test("a request gets the operator's defaults and key, and cannot ask for more output than the operator allows", async () => {
  const user = await newUser();
  script('Hello.');
  expect((await user.ask()).body.choices[0].message.content).toBe('Hello.');
  await user.ask({ max_completion_tokens: 99_999, temperature: 0, tools: [] });
  expect(model.requests).toEqual([
    { model: 'gpt-4o-mini', messages, temperature: 0.3, max_tokens: 1000 },
    { model: 'gpt-4o-mini', messages, temperature: 0, max_tokens: 1000 },
  ]);
  expect((await user.get('/api/llm')).body).toMatchObject({
    configured: true,
    models: ['gpt-4o-mini', 'o3*'],
    budget: { used: 240 },
  });
});

test('a stream is passed on, and its usage is counted although the client did not ask for it', async () => {
  const user = await newUser();
  script('Good morning to you.');
  const events = eventsOf(await user.ask({ stream: true }));
  expect(events.pop()).toBe('[DONE]');
  expect(events.map(({ choices }) => choices[0].delta.content ?? '').join('')).toBe('Good morning to you.');
  expect(await user.used()).toBe(120);
});

test('a model that refuses max_tokens and a temperature is asked its own way, and only the first time twice more', async () => {
  const user = await newUser();
  script('Hello.');
  for (const _ of [1, 2]) expect((await user.ask({ model: 'o3-mini' })).status).toBe(200);
  expect(model.faults.splice(0)).toHaveLength(2);
  expect(model.requests).toEqual(Array(2).fill({ model: 'o3-mini', messages, max_completion_tokens: 1000 }));
});

test.each([
  [{ model: 'gpt-5' }, 403, 'model_not_allowed'],
  [{ n: 5 }, 400, 'malformed'],
  [{ n_predict: 99_999 }, 400, 'malformed'],
  [{ tools: Array(129).fill({ type: 'function', function: { name: 'a' } }) }, 400, 'too_many_tools'],
])('what the operator did not allow never reaches the provider (%#)', async (more, status, code) => {
  expect((await (await newUser()).ask(more)).body).toMatchObject({ status, code });
  expect(model.requests).toEqual([]);
});

test.each([
  [401, 502, 'llm_unauthorized'],
  [429, 429, 'llm_rate_limited'],
  [404, 400, 'llm_refused'],
  [503, 502, 'llm_failed'],
])("a provider's %i has its own message, costs nothing, and shows no piece of the key", async (given, status, code) => {
  const user = await newUser();
  const echoes = [MODEL_KEY, `"${MODEL_KEY.slice(5, 20)}"`, `sk-te***${MODEL_KEY.slice(-4)}.`, btoa(MODEL_KEY)];
  script({ status: given, text: `Trouble with ${echoes.join(' ')}` });
  const answer = await user.ask({ stream: true });
  expect(answer.body).toMatchObject({ status, code });
  expect(answer.body.detail.endsWith('It said: Trouble with *** *** *** ***')).toBe(given !== 401);
  expect(answer.headers.get('retry-after')).toBe(given === 429 ? '7' : null);
  expect(answer.text + JSON.stringify(gateway.logs)).not.toMatch(/Zq81|Rc53|c2st/);
  expect(await user.used()).toBe(0);
});

test('a user who has the provider quote their guesses learns nothing of the key', () => {
  const guess = (last) => maskInError(`Invalid value: ${MODEL_KEY.slice(0, 8)}${last}`, MODEL_KEY).slice(0, -1);
  expect(guess(MODEL_KEY[8])).toBe(guess('A'));
  expect(maskInError('The model qwen2.5-coder:7b takes 131072 tokens.', MODEL_KEY)).not.toContain('*');
});

test('arguments nested too deep to read are refused as malformed', async () => {
  const deep = `{"messages":[{"role":"user","extra":${'['.repeat(50_000)}${']'.repeat(50_000)}}]}`;
  expect((await (await newUser()).send('POST', '/api/llm', deep)).status).toBe(400);
});

test('an answer that repeats the key has it masked', async () => {
  script(`You sent ${MODEL_KEY}.`);
  expect((await (await newUser()).ask()).body.choices[0].message.content).toBe('You sent ***.');
});

test('requests that run together cannot overspend, and one user does not spend for another', async () => {
  const [user, other] = await Promise.all([newUser(), newUser()]);
  const { opened, open } = gate();
  script({ text: 'Hello.', usage: [10, 1000], until: opened });
  const refusals = [];
  const asking = Array.from({ length: 8 }, () =>
    user.ask().then(({ status, body }) => status === 200 || refusals.push(body)),
  );
  await expect.poll(() => refusals.length + model.open).toBe(8);
  open();
  await Promise.all(asking);
  const detail = expect.stringContaining('try again when they end');
  expect(refusals).toEqual(Array(5).fill(expect.objectContaining({ status: 429, code: 'budget_spent', detail })));
  expect(await user.used()).toBe(3030);
  expect((await user.ask()).body.detail).toMatch(
    /470 are left of your budget of 3,500 for the month. It starts again at/,
  );
  expect((await other.ask()).status).toBe(200);
});

const TWO_HUNDRED_WORDS = 'plant '.repeat(200);

test.each([
  [{ usage: null }, undefined],
  [{ usage: [0, 0] }, undefined],
  [{ breaks: 'drop' }, 'llm_cut'],
  [{ breaks: 'end' }, 'llm_cut'],
  [{ breaks: 'error' }, 'llm_failed'],
])('a stream with %o is charged by an estimate, and says how it ended', async (reply, code) => {
  const user = await newUser();
  script({ text: TWO_HUNDRED_WORDS, ...reply });
  expect(eventsOf(await user.ask({ stream: true })).at(-1).error?.code).toBe(code);
  expect(await user.used()).toSatisfy((used) => used > 170 && used < 250);
});

test('a client that hangs up stops the model, and pays for what was written', async () => {
  const user = await newUser();
  script({ text: `${TWO_HUNDRED_WORDS}end`, until: never });
  const stream = await user.stream('/api/llm', { method: 'POST', body: JSON.stringify({ messages, stream: true }) });
  await expect.poll(() => stream.events.map(({ data }) => data.choices[0].delta.content).join('')).toMatch(/end$/);
  stream.close();
  await expect.poll(() => model.open).toBe(0);
  await expect.poll(user.used).toSatisfy((used) => used > 170 && used < 250);
});

/** Starts a plain request and a streamed one. `endings` resolves to how each ended: `done`, or its error's code. */
async function askBothWays(caller) {
  const before = model.requests.length;
  const plain = caller.ask({ max_tokens: 10 });
  const body = JSON.stringify({ messages, stream: true, max_tokens: 10 });
  const streamed = await fetch(`${caller.url}/api/llm`, { method: 'POST', headers: caller.headers, body });
  await expect.poll(() => model.requests.length).toBe(before + 2);
  const lastEvent = streamed.text().then((text) => eventsOf({ text }).at(-1));
  return {
    endings: Promise.all([
      plain.then(({ status, body }) => (status === 200 ? 'done' : body.code)),
      lastEvent.then((event) => (event === '[DONE]' ? 'done' : event.error?.code)),
    ]),
  };
}

test.each(['revoking a token', 'disabling a user'])("%s stops that one's requests, and no others", async (how) => {
  const id = crypto.randomUUID();
  const [owner, admin] = [await signedIn(gateway, id), await signedIn(gateway, 'root', { roles: ['admin'] })];
  const made = (await owner.send('POST', '/api/tokens')).body;
  const isRevoked = how === 'revoking a token';
  const { opened, open } = gate();
  onTestFinished(open);
  script({ text: 'Well', until: opened });
  const stopped = await askBothWays(withModel(bearer(gateway.url, made.token)));
  const spared = await askBothWays(withModel(isRevoked ? owner : admin));

  if (isRevoked) await owner.send('DELETE', `/api/tokens/${made.id}`);
  else await admin.send('PATCH', `/api/admin/users/${id}`, { disabled: true });
  await expect.poll(() => model.open).toBe(2);
  open();
  expect(await stopped.endings).toEqual(['cancelled', 'cancelled']);
  expect(await spared.endings).toEqual(['done', 'done']);
});

test('a token that is revoked in the store, as the command line does it, has its requests stopped', async () => {
  const hosted = await hostedWith({ llm: model.config, limits: { heartbeatMs: 50 } });
  const { id, token } = (await (await signedIn(hosted, 'ada')).send('POST', '/api/tokens')).body;
  script({ text: 'Well', until: never });
  const { endings } = await askBothWays(withModel(bearer(hosted.url, token), hosted));
  const database = await openDatabase(normaliseOptions({ local: true, data: hosted.data }));
  const { tokens } = database.tables;
  await database.write((db) => db.delete(tokens).where(eq(tokens.id, id)));
  await database.close();
  await expect.poll(() => model.open).toBe(0);
  expect(await endings).toEqual(['cancelled', 'cancelled']);
});

test.each([
  [600_000, 'done'],
  [1, 'cancelled'],
])('at shutdown, with a drainMs of %i, running requests end as %s', async (drainMs, ending) => {
  const closing = await gatewayWith({ llm: model.config, limits: { drainMs } });
  const { opened, open } = gate();
  script({ text: 'Well', until: opened });
  const { endings } = await askBothWays(withModel(rest(closing.url), closing));
  const closed = closing.close();
  if (ending === 'done') setImmediate(open);
  expect(await endings).toEqual([ending, ending]);
  await closed;
});

test('the gateway is not idle while it waits for an answer that is not streamed', async () => {
  const config = normaliseOptions({ local: true, data: sandbox().data, llm: model.config });
  const onDemand = await openGateway(config, { log() {} });
  onTestFinished(onDemand.close);
  const { opened, open } = gate();
  script({ text: 'Well', until: opened });
  const answer = onDemand.app.request('/api/llm', { method: 'POST', body: JSON.stringify({ messages }) });
  await expect.poll(() => model.requests).toHaveLength(1);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 120_000 });
  onTestFinished(() => void vi.useRealTimers());
  const whileWaiting = onDemand.idleMs();
  open();
  expect((await answer).status).toBe(200);
  vi.setSystemTime(Date.now() + 5);
  expect([whileWaiting, onDemand.idleMs()]).toEqual([0, 5]);
});

test("an admin's export shows what a user has spent, and erasing the user forgets it", async () => {
  const [user, admin] = await Promise.all([
    newUser(undefined, { user: 'ada' }),
    newUser(['manage'], { roles: ['admin'] }),
  ]);
  script('Hello.');
  await user.ask();
  expect((await admin.get('/api/admin/users/ada/export')).body.spending).toMatchObject([{ tokens: 120 }]);
  await admin.send('DELETE', '/api/admin/users/ada');
  expect(await user.used()).toBe(0);
});

test('a provider that is silent, or gone, is named as the cause', async () => {
  const silent = await listenOnLoopback(() => {});
  onTestFinished(silent.close);
  const user = withModel(rest((await gatewayWith({ llm: { baseUrl: silent.url, silenceMs: 100 } })).url));
  expect((await user.ask()).body).toMatchObject({ status: 504, code: 'llm_timeout' });
  const gone = await listenOnLoopback((request) => request.socket.destroy());
  onTestFinished(gone.close);
  const other = withModel(rest((await gatewayWith({ llm: { baseUrl: gone.url } })).url));
  expect((await other.ask()).body).toMatchObject({ status: 502, code: 'llm_unreachable' });
});

test('an answer in one piece to a streamed request is one chunk, whose tool calls are numbered', async () => {
  const tool_calls = ['a', 'b'].map((id) => ({ id, type: 'function', function: { name: id, arguments: '{}' } }));
  const choices = [{ index: 0, message: { role: 'assistant', tool_calls }, finish_reason: 'tool_calls' }];
  const whole = await listenOnLoopback((_request, response) => response.end(JSON.stringify({ choices })));
  onTestFinished(whole.close);
  const user = withModel(rest((await gatewayWith({ llm: { baseUrl: whole.url } })).url));
  const delta = { role: 'assistant', tool_calls: tool_calls.map((call, index) => ({ index, ...call })) };
  expect(eventsOf(await user.ask({ stream: true }))).toMatchObject([{ choices: [{ delta }] }, '[DONE]']);
});

test('with no address and no key there is no model, and the answer says how to set one up', async () => {
  const user = withModel(rest((await gatewayWith({ llm: { apiKey: '' } })).url));
  expect((await user.get('/api/llm')).body).toEqual({ configured: false });
  expect((await user.ask()).body).toMatchObject({
    code: 'llm_not_configured',
    detail: expect.stringContaining('baseUrl'),
  });
});

test('the config takes an address as people paste it, names its faults, and is printed without the key', () => {
  const read = (llm) => maskConfig(normaliseOptions({ local: true, llm })).llm;
  expect(
    read({ baseUrl: 'https://model.example/v1/chat/completions/?key=abcdef', apiKey: `${MODEL_KEY}\n` }),
  ).toMatchObject({
    baseUrl: 'https://model.example/v1?key=***',
    apiKey: '***',
    silenceMs: 30_000,
  });
  expect(() => read({ apiKey: 'two words' })).toThrow(/llm.apiKey holds a space/);
  expect(() => read({ apiKey: MODEL_KEY, budget: { per: 'day' } })).toThrow(/llm.budget needs "tokens"/);
  expect(() => read({ apiKey: MODEL_KEY, budget: { tokens: 500 } })).toThrow(/more than llm.maxTokens/);
});

test('a budget starts again with the next hour, day or month in UTC', () => {
  const ends = (time) =>
    ['hour', 'day', 'month'].map((per) => new Date(endOfPeriod(per, Date.parse(time))).toISOString().slice(0, 16));
  expect(ends('2028-02-28T22:00:00Z')).toEqual(['2028-02-28T23:00', '2028-02-29T00:00', '2028-03-01T00:00']);
  expect(ends('2027-12-31T23:59:59Z')).toEqual(Array(3).fill('2028-01-01T00:00'));
});

const asks = {
  role: 'assistant',
  content: null,
  tool_calls: [{ id: 'a', type: 'function', function: { name: 'f', arguments: '{}' } }],
};
const tells = { role: 'tool', tool_call_id: 'a', content: 'Done.' };
const offers = (name, parameters?) => ({ tools: [{ type: 'function', function: { name, parameters } }] });

test('the scripted model refuses the conversations that the real API refuses', () => {
  const faultOf = (more) => findRequestFault({ model: 'm', messages, ...more });
  expect(faultOf({ messages: [...messages, asks, tells], ...offers('f') })).toBeUndefined();
  for (const wrong of [
    ...[[], [tells], [asks], [asks, ...messages, tells], [asks, tells, tells]].map((list) => ({ messages: list })),
    { messages: [{ role: 'assistant', content: null }] },
    { messages: [{ ...asks, tool_calls: [] }] },
    { tools: [] },
    offers('cart.add'),
    offers('f'.repeat(65)),
    offers('f', { type: 'object', properties: {}, anyOf: [] }),
    offers('f', { type: 'object', properties: { list: { type: 'array' } } }),
    { stream_options: { include_usage: true } },
    { unknown: 1 },
  ]) {
    expect(faultOf(wrong), JSON.stringify(wrong)).toBeTypeOf('string');
  }
});
