import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { SIGNED_IN, scripted, stage } from './stage.js';
import { isRunning, startUnsteady } from './unsteady.js';

/** Its tool answers with the session that it was called in. */
async function sessionTeller() {
  const ended = [];
  const server = await scripted({
    intercept(request, response) {
      if (request.method !== 'DELETE') return false;
      ended.push(request.headers['mcp-session-id']);
      return Boolean(response.end());
    },
    on: {
      'tools/call': (_, { response }) => ({
        content: [{ type: 'text', text: response.req.headers['mcp-session-id'] }],
      }),
    },
  });
  return { ...server, ended };
}

test('lists, refreshes and calls share one session, which is ended at shutdown', async () => {
  const server = await sessionTeller();
  const gateway = await stage({ mcpServers: { a: { url: server.url } } });
  await gateway.ready('a');
  await expect.poll(server.listeners).toBe(1);
  const used = new Set();
  for (let round = 0; round < 3; round++) {
    const lists = server.received('tools/list').length;
    server.broadcast({ method: 'notifications/tools/list_changed' });
    await expect.poll(() => server.received('tools/list').length).toBeGreaterThan(lists);
    used.add((await gateway.call('a__work')).text);
  }
  await gateway.close();
  expect(server.received('initialize')).toHaveLength(1);
  expect(server.ended).toEqual([...used]);
  await expect.poll(server.listeners).toBe(0);
});

test.each([
  ['each user has a session of their own', undefined, 2],
  ['users share one session where the config says so', 'shared', 1],
])('%s, and all are ended at shutdown', async (_, session, count) => {
  const server = await sessionTeller();
  const gateway = await stage({ ...SIGNED_IN, mcpServers: { a: { url: server.url, session } } });
  const users = [await gateway.as('ann'), await gateway.as('bob')];
  await users[0].ready('a');
  const answers = await Promise.all([...users, ...users, ...users].map((user) => user.call('a__work')));
  expect(new Set(answers.map(({ text }) => text)).size).toBe(count);
  expect(answers[0].text).toBe(answers[4].text);
  await gateway.close();
  expect(server.ended).toHaveLength(server.received('initialize').length);
});

test("a user's own process ends when idle, never during a call, and the next call starts another", async () => {
  const server = await startUnsteady('a', 'stdio');
  const mcpServers = { a: { ...server.config, session: 'user' } };
  const gateway = await stage({ ...SIGNED_IN, mcpServers, limits: { upstreamIdleMs: 200 } });
  const [ann, bob] = [await gateway.as('ann'), await gateway.as('bob')];
  await ann.ready('a');
  const held = ann.call('a__hold', { word: 'go' });
  await expect.poll(() => server.noted('call')).toEqual(['go']);
  const anns = server.noted('start').at(-1);
  const bobs = Number((await bob.call('a__pid')).text);
  await expect.poll(() => isRunning(bobs)).toBe(false);
  expect(isRunning(anns)).toBe(true);
  server.release('go');
  expect((await held).text).toBe('go');
  expect(await bob.call('a__echo', { word: 'hi' })).toMatchObject({ text: 'a heard hi' });
});

test("a client's idle session expires, and one that is listening does not", async () => {
  const gateway = await stage({ limits: { sessionIdleMs: 1500 } });
  const listening = await gateway.initialize();
  await listening.listen();
  const idle = await gateway.initialize();
  // Asking counts as use, so each look comes after a whole idle time.
  await expect.poll(() => sleep(2200).then(idle.ping)).toBe(404);
  expect(await listening.ping()).toBe(200);
});
