// What a user does during a visit. Each checks its replies, and is counted under its name when it is done.
import assert from 'node:assert/strict';
import { randomInt, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../waiting.mjs';

export const SITE = 'https://shop.example';
const SERVERS = ['modern', 'sessions', 'sse', 'shared'];
const POLLING = { seconds: 20, everyMs: 50 };

export const pick = (choices) => choices[randomInt(choices.length)];

/** A call may fail only while its server is down, and then with that server's name. */
async function work({ visitor, caller }, server, tool = 'work') {
  const { mark, upstreams, tally } = visitor;
  const startedAt = Date.now();
  const text = await caller.call(`${server}__${tool}`, { mark, ms: randomInt(300) });
  if (text === `${tool} ${mark}`) return tally.count('calls answered');
  assert.ok(upstreams.wasDownSince(server, startedAt), `${server}__${tool} gave: ${text}`);
  assert.match(text, new RegExp(`^${server}: `));
  tally.count('calls failed by an outage');
}

async function openPage(visitor) {
  const { mark } = visitor;
  const headers = { origin: SITE };
  const say = (...messages) => visitor.api('POST', '/api/page-messages', { messages }, headers);
  let connection;
  await visitor.listen('/api/pages', { method: 'POST', headers }, (event, data) => {
    if (event === 'connected') ({ connection } = data);
    if (event !== 'call') return;
    const progress = { call: data.id, progress: { progress: 1, message: mark } };
    const result = { call: data.id, result: { content: [{ type: 'text', text: `page of ${mark}` }] } };
    visitor.inBackground(sleep(randomInt(300)).then(() => say(progress, result)));
  });
  await until('a connection', () => connection, POLLING);
  const tab = randomUUID();
  const tools = [{ name: 'cart', description: `The cart of ${mark}`, inputSchema: { type: 'object' } }];
  const report = { tab, url: `${SITE}/${mark}`, focusedAt: Date.now(), tools };
  await visitor.api('PUT', `/api/pages/${connection}`, report, headers);
  return () => say({ left: tab });
}

export const ACTIONS = {
  'bursts of calls': (visit) => Promise.all(SERVERS.map((server) => work(visit, server))),

  async 'cancelled calls'({ visitor: { mark }, caller }) {
    await caller
      .call(`${pick(SERVERS)}__work`, { mark, ms: 1000 }, AbortSignal.timeout(randomInt(200)))
      .catch(() => {});
  },

  "calls with a server's question": (visit) => work(visit, 'sessions', 'ask'),

  async 'switches off and on'(visit) {
    const { visitor, caller, events } = visit;
    const server = pick(SERVERS);
    const name = `${server}__switched`;
    await visitor.api('PATCH', '/api/tools', { enabled: { [name]: false } });
    assert.match(await caller.call(name, { mark: visitor.mark, mustNotRun: 'it was off' }), /is switched off/);
    assert.ok(!(await caller.list()).includes(name), `${name} is listed while it is off.`);
    const { revision } = await visitor.api('PATCH', '/api/tools', { enabled: { [name]: true } });
    await until("a switch's event", () => events.choices?.revision === revision, POLLING);
    await work(visit, server, 'switched');
  },

  async approvals(visit) {
    const { visitor, caller, events } = visit;
    const [server, decision] = [pick(SERVERS), pick(['once', 'deny'])];
    const before = events.pending;
    const answering = until('an approval', () => events.pending !== before, POLLING)
      .then(() => visitor.api('GET', '/api/approvals'))
      .then(() => sleep(randomInt(300)))
      .then(() => visitor.api('POST', `/api/approvals/${events.pending}`, { decision }));
    const deny = async () => {
      const args = { mark: visitor.mark, mustNotRun: 'it was denied' };
      assert.match(await caller.call(`${server}__guarded`, args), /The user denied/);
    };
    await Promise.all([answering, decision === 'once' ? work(visit, server, 'guarded') : deny()]);
  },

  async 'pages shared'({ visitor, caller }) {
    const closeTab = await openPage(visitor);
    assert.equal(await caller.call('webmcp_shop_example_cart', { mark: visitor.mark }), `page of ${visitor.mark}`);
    await caller.list();
    if (Math.random() < 0.5) await closeTab();
  },

  async 'own servers added'(visit) {
    const { visitor, caller } = visit;
    // Every user's has the same id, and one may be left from an earlier visit.
    await visitor.send('DELETE', '/api/servers/mine');
    await visitor.api('POST', '/api/servers', { id: 'mine', url: `${visitor.upstreams.origin}/own/${visitor.mark}` });
    await until('its tools', async () => (await caller.list()).includes('mine__own'), { seconds: 30, everyMs: 500 });
    await work(visit, 'mine');
    if (Math.random() < 0.5) await visitor.api('DELETE', '/api/servers/mine');
  },

  async 'processes of their own'(visit) {
    const { visitor, caller } = visit;
    await work(visit, 'private');
    if (Math.random() < 0.5)
      assert.match(await caller.call('private__exit', { mark: visitor.mark }), /exited with code 1/);
  },

  async 'readings of the record'(visit) {
    await work(visit, 'modern');
    const { calls } = await visit.visitor.api('GET', '/api/activity');
    assert.ok(calls.some((call) => call.tool === 'modern__work' && call.arguments.includes(visit.visitor.mark)));
  },
};
