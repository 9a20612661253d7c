import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { listenOnLoopback } from '../../../test/support/servers/loopback.js';
import { createMemoryTools } from './memory.js';
import { createSupermemory } from './test-support/supermemory.js';

const KEY = 'sm_test_key';

async function connect(listener, apiKey = KEY) {
  const service = await listenOnLoopback(listener);
  onTestFinished(service.close);
  const [add, search] = createMemoryTools({ apiKey, baseUrl: new URL('/', service.url).href }).map(
    (tool) =>
      (user, args, signal = new AbortController().signal) =>
        tool.run(args, { user, signal, progress() {} }),
  );
  return { add, search, close: service.close };
}

const failure = (text) => ({ isError: true, content: [{ type: 'text', text: expect.stringContaining(text) }] });
const memoriesIn = (result) => result.structuredContent.memories.map(({ memory }) => memory);

test('both tools are locked until there is a key, and say what to set', () => {
  const gates = (apiKey) => createMemoryTools({ apiKey }).map((tool) => tool.gate({ user: 'ada' }));
  for (const none of [undefined, '', ' ']) expect(gates(none)).toEqual(Array(2).fill(expect.stringContaining('key')));
  expect(gates(KEY)).toEqual([undefined, undefined]);
});

test('a memory that was added is found', async () => {
  const service = createSupermemory(KEY);
  const { add, search } = await connect(service.listener);
  const added = await add('ada', { content: 'Ada likes ferns', permanent: true });
  await add('ada', { content: 'Ada likes tea' });
  expect(added.structuredContent).toEqual({ id: 'mem_1', memory: 'Ada likes ferns' });
  expect(service.stored.map(({ isStatic }) => isStatic)).toEqual([true, false]);
  expect(memoriesIn(await search('ada', { query: 'tea' }))).toEqual(['Ada likes tea']);
  expect(memoriesIn(await search('ada', { query: 'likes', limit: 1 }))).toHaveLength(1);
});

test('each user finds only their own memories, whatever characters their id has', async () => {
  const { add, search } = await connect(createSupermemory(KEY).listener);
  const lookalikes = ['a@b.c', 'a_b_c', 'a b c', 'A@B.C', 'é', 'e\u0301', '\ud800', '\ud801', '\ufffd'];
  const long = ['1', '2'].map((end) => 'x'.repeat(200) + end);
  const generated = fc.sample(fc.string({ unit: 'binary', minLength: 1 }), { seed: 7, numRuns: 20 });
  const users = [...new Set([...lookalikes, ...long, ...generated])];
  for (const [index, user] of users.entries()) await add(user, { content: `fact ${index}` });
  for (const [index, user] of users.entries()) {
    expect(memoriesIn(await search(user, { query: 'fact' }))).toEqual([`fact ${index}`]);
  }
});

test('a model cannot name another user’s container', async () => {
  const service = createSupermemory(KEY);
  const { add, search } = await connect(service.listener);
  await add('ada', { content: 'a secret' });
  expect(memoriesIn(await search('bob', { query: 'secret', containerTag: service.stored[0].tag }))).toEqual([]);
});

test('what Supermemory would refuse is refused without asking it', async () => {
  const listener = vi.fn();
  const { add, search } = await connect(listener);
  expect(await add('ada', { content: 'x'.repeat(10_001) })).toEqual(failure('content'));
  expect(await add('ada', { content: ' ' })).toEqual(failure('content'));
  expect(await search('ada', { query: 'x', limit: 101 })).toEqual(failure('limit'));
  expect(listener).not.toHaveBeenCalled();
});

test.each([
  [400, 'refused the request (HTTP 400). Bad key ***'],
  [401, 'does not accept the gateway’s API key'],
  [402, 'out of credit'],
  [403, 'may not reach'],
  [429, 'try again later'],
  [500, 'failed (HTTP 500)'],
  [307, 'failed (HTTP 307)'],
  [200, 'not understood'],
])('an answer of %i is explained, without the key', async (status, words) => {
  const { search } = await connect((_request, response) => {
    response.writeHead(status, { location: '/elsewhere' }).end(JSON.stringify({ error: `Bad key ${KEY}` }));
  });
  const result = await search('ada', { query: 'x' });
  expect(result).toEqual(failure(words));
  expect(JSON.stringify(result)).not.toContain(KEY);
});

test('a key that cannot be sent is not quoted', async () => {
  const { search } = await connect(vi.fn(), `${KEY}\nmore`);
  expect((await search('ada', { query: 'x' })).content[0].text).toBe('Supermemory could not be reached.');
});

test('a service that hangs up is reported', async () => {
  const { search } = await connect((request) => request.socket.destroy());
  expect(await search('ada', { query: 'x' })).toEqual(failure('could not be reached'));
});

test('cancelling a call ends its request', async () => {
  const cancel = new AbortController();
  const ended = vi.fn();
  const { search } = await connect((_request, response) => {
    response.on('close', ended);
    cancel.abort();
  });
  expect(await search('ada', { query: 'x' }, cancel.signal)).toEqual(failure('cancelled'));
  await expect.poll(() => ended).toHaveBeenCalled();
});
