import { request } from 'node:http';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { sandbox } from '../cli/sandbox.js';
import { connectPinned, notices } from '../fidelity/pinned-client.js';
import { startGateway } from '../support/gateway.js';
import { startPostgres } from '../support/postgres.js';
import { listenOnLoopback } from '../support/servers/loopback.js';
import { CURRENT } from '../support/servers/revisions.js';
import { startScripted, tool } from '../support/servers/scripted.js';
import { startWorkshop } from '../support/servers/workshop.js';
import { says } from '../support/servers/workshop-tools.js';
import { AUTH, tokenFor, UNLIMITED } from './rest.js';

const postgres = await startPostgres();
const workshop = await startWorkshop('shop', '2025-11-25');
/** Ends the scripted server's `hold` call. */
let release = (_result) => {};
const scripted = await startScripted({
  tools: [tool('link'), tool('hold'), tool('ask'), tool('work', { execution: { taskSupport: 'required' } })],
  on: {
    async 'tools/call'({ name, _meta }, { notify, ask }) {
      if (name === 'link') return { content: [{ type: 'resource_link', name: 'made', uri: 'made://just-now' }] };
      if (name === 'work') return { task: { taskId: 'task-1', status: 'working' } };
      if (name === 'ask') {
        notify('notifications/message', { level: 'error', data: 'about to ask' });
        return says((await ask('roots/list')).result.roots[0].uri);
      }
      notify('notifications/progress', { progressToken: _meta.progressToken, progress: 1 });
      return new Promise((resolve) => (release = resolve));
    },
    'resources/read': ({ uri }) => ({ contents: [{ uri, text: 'fresh' }] }),
    'tasks/result': ({ taskId }) => says(`finished ${taskId}`),
  },
});
const options = {
  ...(await postgres.newDatabase()),
  auth: AUTH,
  limits: { ...UNLIMITED, sessionsPerUser: 2 },
  mcpServers: { shop: { url: workshop.url }, own: { url: scripted.url } },
};
const [a, b] = await Promise.all([startGateway(options), startGateway(options)]);

/** Strict turns, so that a request and the one that follows it never meet the same replica. */
let turn = 0;
const balancer = await listenOnLoopback((incoming, response) => {
  const { method, headers, url } = incoming;
  const outgoing = request(`${[a, b][turn++ % 2].url}${url}`, { method, headers }, (answer) => {
    response.writeHead(answer.statusCode, answer.headers).flushHeaders();
    answer.pipe(response);
  });
  incoming.pipe(outgoing.on('error', () => response.destroy()));
  response.on('close', () => outgoing.destroy());
});

afterAll(async () => {
  await Promise.all([balancer, a, b].map((each) => each.close()));
  await Promise.all([workshop, scripted, postgres].map((each) => each.close()));
});

describe.each(['2024-11-05', '2025-11-25', CURRENT] as const)(
  'a %s client whose requests go to the replicas in turn',
  (revision) => {
    async function connect() {
      const token = await tokenFor(`${revision} ${turn}`);
      const client = await connectPinned(new URL('/mcp', balancer.url).href, revision, { name: 'ada', token });
      onTestFinished(() => client.close());
      return client;
    }

    test("gets results and progress, and answers a server's questions", async () => {
      const client = await connect();
      for (const word of ['one', 'two']) expect(await client.call('shop__count', word)).toBe(word);
      expect(notices(client.heard, 'progress')).toHaveLength(6);
      for (const word of ['one', 'long '.repeat(20_000)])
        expect(await client.call('shop__sample', word)).toBe(`ada on ${word}`);
    });

    test('cancels a call', async () => {
      const client = await connect();
      const cancel = new AbortController();
      const waiting = client.call('shop__wait', revision, cancel.signal).catch(() => 'cancelled');
      await expect.poll(() => notices(client.heard, 'progress')).toHaveLength(1);
      cancel.abort();
      expect(await waiting).toBe('cancelled');
      await expect.poll(() => client.call('shop__cancelled', revision)).toBe('true');
    });

    test('reads a resource that a result linked to', async () => {
      const client = await connect();
      await client.sdk.callTool({ name: 'own__link' });
      expect((await client.sdk.readResource({ uri: 'made://just-now' })).contents).toMatchObject([{ text: 'fresh' }]);
    });
  },
);

/** A session of 2025-11-25, each request of which names its replica. */
async function openSession(user) {
  const headers = { authorization: `Bearer ${await tokenFor(user)}`, accept: 'application/json, text/event-stream' };
  const post = (gateway, message, more = {}) =>
    fetch(gateway.mcpUrl, {
      method: 'POST',
      headers: { ...headers, ...more },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, ...message }),
    });
  const greeting = await post(a, {
    method: 'initialize',
    params: { protocolVersion: '2025-11-25', capabilities: { roots: {} } },
  });
  headers['mcp-session-id'] = greeting.headers.get('mcp-session-id');
  return {
    status: greeting.status,
    id: headers['mcp-session-id'],
    post,
    call: (gateway, name, params = {}, more = {}) =>
      post(gateway, { method: 'tools/call', params: { name, ...params } }, more),
    listen: (gateway, more = {}) => fetch(gateway.mcpUrl, { headers: { ...headers, ...more } }),
  };
}

/** Collects a stream's text as it comes. */
function watch(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const seen = { text: '', isOver: false, stop: () => reader.cancel().catch(() => {}) };
  void (async () => {
    for (let part = await reader.read(); !part.done; part = await reader.read()) seen.text += part.value;
    seen.isOver = true;
  })();
  onTestFinished(seen.stop);
  return seen;
}

test("a server's log and question find a standing stream on another replica, and a new stream ends the old", async () => {
  const session = await openSession('listener');
  const old = watch(await session.listen(b));
  const stream = watch(await session.listen(a));
  await expect.poll(() => old.isOver).toBe(true);
  const answer = session.call(b, 'own__ask', {}, { accept: 'application/json' });
  await expect.poll(() => stream.text).toMatch(/about to ask.*roots\/list/s);
  const [, id] = /"id":"([^"]+)","method":"roots\/list"/.exec(stream.text);
  await session.post(a, { id, result: { roots: [{ uri: 'file:///here' }] } });
  expect((await (await answer).json()).result).toEqual(says('file:///here'));
});

async function startHeldCall(session, gateway) {
  const broken = watch(await session.call(gateway, 'own__hold', { _meta: { progressToken: 1 } }));
  await expect.poll(() => broken.text).toContain('progress');
  await broken.stop();
  return { 'last-event-id': /^id: (.+)$/m.exec(broken.text)[1] };
}

test('a call whose connection broke is resumed on another replica, by its own user only', async () => {
  const session = await openSession('resumer');
  const from = await startHeldCall(session, a);
  expect((await (await openSession('stranger')).listen(b, { ...from, 'mcp-session-id': session.id })).status).toBe(404);
  const rest = watch(await session.listen(b, from));
  release(says('at last'));
  await expect.poll(() => rest.isOver).toBe(true);
  expect(rest.text).toContain('at last');
});

test('a response that is being handed over ends when its replica is killed', async () => {
  const box = sandbox();
  box.write('toolbay.json', options);
  const third = await box.serve();
  const session = await openSession('orphan');
  const rest = watch(await session.listen(b, await startHeldCall(session, { mcpUrl: `${third.url}/mcp` })));
  third.child.kill('SIGKILL');
  await expect.poll(() => rest.isOver).toBe(true);
});

test('a task is followed through another replica', async () => {
  const session = await openSession('worker');
  await session.call(a, 'own__work', { task: {} });
  const answer = await session.post(b, { method: 'tasks/result', params: { taskId: 'task-1' } });
  expect((await answer.json()).result).toEqual(says('finished task-1'));
});

test('a session that is busy on another replica does not give way to a new one', async () => {
  const [busy, idle] = [await openSession('collector'), await openSession('collector')];
  watch(await busy.listen(b));
  const newest = await openSession('collector');
  expect((await busy.post(a, { method: 'ping' })).status).toBe(200);
  expect((await idle.post(b, { method: 'ping' })).status).toBe(404);
  watch(await newest.listen(b));
  expect((await openSession('collector')).status).toBe(429);
});
