// The fixed limits of the routes and the packs. Most that the config sets are tried beside their features.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, afterEach, describe, expect, test, vi } from 'vitest';
import { playInputRounds } from '../../gateway/calls/steps/input-rounds.js';
import { commitAskChange } from '../../gateway/catalog/asking.js';
import { normaliseOptions } from '../../gateway/config/normalise.js';
import { createRemindersPack } from '../../gateway/features/reminders/reminders.js';
import { signToken } from '../../gateway/index.js';
import { Tasks } from '../../gateway/mcp/tasks.js';
import { META, MODERN_VERSION } from '../../gateway/protocol/revisions.js';
import { Baseline } from '../../gateway/sources/baseline.js';
import { fetchPage } from '../../gateway/sources/builtin/search/fetch-page.js';
import { createSearchTools } from '../../gateway/sources/builtin/search/search.js';
import { createOAuthFetch } from '../../gateway/sources/servers/accounts/oauth/oauth-fetch.js';
import { HttpClient } from '../../gateway/sources/servers/transports/http-client.js';
import { openDatabase, openStore } from '../../gateway/store/test-support/with-features.js';
import { builtin, signedIn } from '../api/rest.js';
import { pageTool, SHOP, scriptedPage } from '../pages/scripted-page.js';
import { SECRET, startGateway } from '../support/gateway.js';
import { startModel } from '../support/model/scripted-model.js';
import { listenOnLoopback } from '../support/servers/loopback.js';
import { startScripted, tool } from '../support/servers/scripted.js';
import { KIB, keyed, MIB, paddedTo, thrownBy, times, tryBothSides, x } from './both-sides.js';
import { refusalIn } from './in-process.js';

const upstream = await startScripted({ tools: [tool('echo')] });
const model = await startModel(() => 'Hello.');
/** Stands in for a web site, a search provider and Supermemory. */
let answerBytes = 100;
const web = await listenOnLoopback((request, response) => {
  const [, kind, count] = request.url.split('/');
  if (kind === 'hops' && count > 0) return void response.writeHead(302, { location: `/hops/${count - 1}` }).end();
  if (kind === 'packed') return void response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(x(count)));
  if (kind === 'plain') return void response.end(x(count));
  response.end(JSON.stringify(paddedTo(answerBytes, (pad) => ({ memories: [{}], results: [], pad }))));
});
const { origin } = new URL(web.url);
const gateway = await startGateway({
  auth: { secret: SECRET },
  allowPrivateAddresses: true,
  origins: [SHOP],
  llm: model.config,
  builtins: ['reminders', 'memory', 'search'],
  memory: { apiKey: 'a-key', baseUrl: origin },
  search: { searxngUrl: origin, allowPrivateAddresses: [origin] },
  tools: [builtin('guarded')],
  limits: { callsPerSecond: 100_000 },
});
afterAll(() => Promise.all([gateway, upstream, model, web].map(({ close }) => close())));

const ada = await signedIn(gateway, 'ada', { roles: ['admin'] });
await ada.set({ createReminder: true, addMemory: true, searchMemories: true });
await ada.send('PATCH', '/api/ask', { group: 'builtin:other', ask: true });

const send = (...request) => ada.send(...request).then(refusalIn);
const call = (name, args) => ada.call(name, args, '?context=web-search').then(refusalIn);
let serial = 0;
const addServer = (more) =>
  send('POST', '/api/servers', { id: `s${serial++}`, url: upstream.url, disabled: true, ...more });
const setPolicy = (policy) => send('PUT', '/api/admin/orgs/other/policy', policy);
const share = (profiles) => send('PUT', '/api/admin/orgs/other/profiles', profiles);
const ping = (id) => ({ jsonrpc: '2.0', id, method: 'ping' });
const addressOf = (length, start = `${origin}/`) => start + x(length - start.length);

/** For a limit on how many may exist: makes the ones that are missing, and gives the answer about the last. */
function filling(make) {
  let made = 0;
  return async (count) => {
    while (made < count - 1) await Promise.all(times(Math.min(25, count - 1 - made), () => make(made++)));
    return make(made++);
  };
}

describe('the API', () =>
  tryBothSides([
    ["a server's id", 100, (n) => addServer({ id: x(n) })],
    ["a server's URL", 8000, (n) => addServer({ url: addressOf(n) })],
    ["a server's title", 200, (n) => addServer({ title: x(n) })],
    ["a server's headers", 50, (n) => addServer({ headers: keyed(n, 'a') })],
    ["a header's name", 200, (n) => addServer({ headers: { [x(n)]: 'a' } })],
    ["a header's value", 16_000, (n) => addServer({ headers: { a: x(n) } })],
    ["a server's timeout", 86_400_000, (n) => addServer({ timeoutMs: n })],
    ["a server's default patterns", 1000, (n) => addServer({ default: times(n, String) })],
    ["a server's OAuth scopes", 100, (n) => addServer({ oauth: { scopes: times(n, String) } })],
    [
      "a user's key",
      16_000,
      async (n) => {
        await addServer({ id: `keyed${n}`, apiKey: true, disabled: false });
        return send('PUT', `/api/servers/keyed${n}/credential`, { token: x(n) });
      },
    ],
    ["a tool's original name", 1000, (n) => ada.setGroup('mcp:a', { tools: { [x(n)]: false } }).then(refusalIn)],
    ["a group's id", 500, (n) => send('PATCH', '/api/ask', { group: `mcp:${x(n - 4)}`, ask: true })],
    ["a policy's tool rules", 200, (n) => setPolicy({ tools: times(n, () => ({ enabled: false })) })],
    ["a policy's ask rules", 200, (n) => setPolicy({ ask: times(n, () => ({})) })],
    ["a policy's server patterns", 200, (n) => setPolicy({ servers: keyed(n, ['role']) })],
    ["a rule's patterns", 200, (n) => setPolicy({ tools: [{ tools: times(n, String), enabled: false }] })],
    ["a profile's name", 100, (n) => send('POST', '/api/profiles', { name: x(n) })],
    ["an org's profiles", 200, (n) => share(keyed(n, { groups: {} }))],
    [
      'their length',
      1_000_000,
      (n) => share(paddedTo(n, (last) => ({ a: { groups: { 'mcp:a': [...times(996, () => x(1000)), `x${last}`] } } }))),
    ],
    ['a page of users', 1000, (n) => send('GET', `/api/admin/users?limit=${n}`)],
    ['a page of calls', 1000, (n) => send('GET', `/api/activity?limit=${n}`)],
    ['a search query', 500, (n) => send('GET', `/api/search?query=${x(n)}`)],
    ['search results', 20, (n) => send('GET', `/api/search?query=a&limit=${n}`)],
    ["a user's id", 256, (n) => thrownBy(() => signToken({ secret: SECRET, user: x(n) }))],
    ["a user's tokens", 200, filling(() => send('POST', '/api/tokens', { name: 'a' }))],
    [
      "a model's messages",
      10_000,
      (n) => send('POST', '/api/llm', { messages: times(n, () => ({ role: 'user', content: 'a' })) }),
    ],
    [
      "a model's tools",
      128,
      (n) => {
        const tools = times(n, (at) => ({
          type: 'function',
          function: { name: `t${at}`, parameters: { type: 'object', properties: {} } },
        }));
        return send('POST', '/api/llm', { messages: [{ role: 'user', content: 'a' }], tools });
      },
    ],
    [
      'the arguments of a call that asks first',
      MIB,
      (n) =>
        send(
          'POST',
          '/api/tools/guarded/call',
          { arguments: paddedTo(n, (a) => ({ a })) },
          { prefer: 'respond-async' },
        ),
      '1 MiB',
    ],
  ]));

describe('/mcp', () => {
  tryBothSides([
    [
      "a user's tasks",
      1000,
      (n) => {
        const tasks = new Tasks();
        const entry = { name: 'slow', section: { source: { id: 'mcp:a' } } };
        for (const taskId of times(n, String)) tasks.remember(entry, { task: { taskId } }, { caller: { user: 'ada' } });
        const forgotten = times(n, String).filter((id) => !tasks.has('ada', id));
        return forgotten.length > 0 ? `Forgot [${forgotten}]` : undefined;
      },
      'Forgot [0]',
    ],
    ['a batch', 100, (n) => send('POST', '/mcp', times(n, ping), { 'content-type': 'application/json' })],
    [
      'the URI of a subscription',
      8000,
      async (n) => {
        const { error } = await (await ada.mcp()).request('resources/subscribe', { uri: `a:${x(n - 2)}` });
        // No server has it.
        return /not found/.test(error.message) ? undefined : error.message;
      },
    ],
    [
      "a stream's subscriptions",
      1000,
      async (n) => {
        const _meta = { [META.version]: MODERN_VERSION, [META.capabilities]: {} };
        const params = { notifications: { resourceSubscriptions: times(n, (at) => `a:${at}`) }, _meta };
        const method = 'subscriptions/listen';
        const response = await fetch(gateway.mcpUrl, {
          method: 'POST',
          headers: {
            ...ada.headers,
            'content-type': 'application/json',
            accept: '*/*',
            'mcp-protocol-version': MODERN_VERSION,
            'mcp-method': method,
          },
          body: JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }),
        });
        for await (const bytes of response.body) return /"error".*/.exec(Buffer.from(bytes).toString())?.[0];
      },
    ],
  ]);
});

describe('what a server sends', () => {
  const client = new HttpClient(false);
  afterAll(() => client.close());
  function play(rounds, questions) {
    const asking = {
      result: { resultType: 'input_required', inputRequests: keyed(questions, { method: 'roots/list' }) },
    };
    const context = { client: { capabilities: { roots: {} }, ask: async () => ({ result: { roots: [] } }) } };
    let played = 0;
    return thrownBy(() =>
      playInputRounds(asking, {}, context, async () => (++played < rounds ? asking : { result: {} })),
    );
  }
  const get = (path) =>
    new Promise((resolve, reject) => {
      const request = { url: new URL(origin + path), method: 'GET', headers: {}, privateHeaders: {} };
      client.send(request, (response) => resolve(response.destroy()), reject);
    });
  tryBothSides([
    ['rounds of questions', 50, (n) => play(n, 1)],
    ['questions in a round', 100, (n) => play(1, n)],
    ['redirects', 5, (n) => thrownBy(() => get(`/hops/${n}`))],
    [
      "an OAuth provider's answer",
      256 * KIB,
      (n) =>
        createOAuthFetch(
          client,
          60_000,
        )(`${origin}/plain/${n}`).then(
          () => undefined,
          ({ cause }) => cause.message,
        ),
    ],
  ]);
});

// Filling a real store would take too long, so this is given one that is all but full.
describe('what a user stores', () => {
  const bus = { publish() {}, subscribe() {} };
  tryBothSides([
    [
      'ask settings',
      10_000,
      (n) => {
        const asks = times(n - 1, (at) => ({ group: 'mcp:a', tool: `t${at}`, ask: true }));
        const vault = { read: () => ({ value: { asks, grants: [] } }), write: () => true };
        return thrownBy(() => commitAskChange({ store: { vault }, bus }, 'ada', { group: 'mcp:b', ask: true }));
      },
    ],
  ]);
});

describe('rows in a real store', async () => {
  const config = normaliseOptions({ local: true, data: mkdtempSync(join(tmpdir(), 'toolbay-')) });
  const store = await openStore(config);
  const database = await openDatabase(config);
  afterAll(async () => {
    await Promise.all([store.close(), database.close()]);
    rmSync(config.data, { recursive: true });
  });
  const runtime = { config, store, bus: store.bus };
  const fill = (table, rows) => database.write((db) => db.insert(database.tables[table]).values(rows));
  const [create] = createRemindersPack(store.reminders, runtime).tools;

  /** Makes `count` at once, for a new user who has `before`. Gives the refusals. */
  async function remind(before, count) {
    const user = `user${serial++}`;
    await fill(
      'reminders',
      times(before, (at) => ({ id: `${user}-${at}`, user, message: 'a', dueAt: 0 })),
    );
    const results = await Promise.all(times(count, () => create.run({ message: 'a', inMinutes: 1 }, { user })));
    return results.filter(({ isError }) => isError).map(({ content }) => content[0].text);
  }

  tryBothSides([
    ['reminders', 1000, async (n) => (await remind(n - 1, 1))[0]],
    [
      "a user's baselines",
      2000,
      async (n) => {
        const user = `user${serial++}`;
        await fill(
          'baselines',
          times(n - 1, (at) => ({ user, source: `s${at}`, digest: 'a' })),
        );
        const baseline = new Baseline(runtime, 'last', user);
        await baseline.settle([tool('echo')]);
        return baseline.fingerprintOf('echo') ? undefined : 'Its tools are new.';
      },
      'new',
    ],
  ]);

  test('reminders that are made at once do not pass the limit', async () => {
    expect(await remind(998, 5)).toHaveLength(3);
  });
});

describe('limits.approvalKeepMs, in which', () => {
  afterEach(() => vi.useRealTimers());
  /** Holds a new user's call, with the clock stopped. */
  async function hold() {
    const user = await signedIn(gateway, `user${serial++}`);
    await user.send('PATCH', '/api/ask', { group: 'builtin:other', ask: true });
    vi.useFakeTimers({ toFake: ['Date'] });
    const submit = (more) =>
      user.send('POST', '/api/tools/guarded/call', { arguments: {}, ...more }, { prefer: 'respond-async' });
    await submit();
    const [{ id }] = (await user.get('/api/approvals')).body.approvals;
    return {
      allow: () => user.send('POST', `/api/approvals/${id}`, { decision: 'once' }).then(refusalIn),
      comeBack: () => submit({ approval: id }).then(refusalIn),
    };
  }
  const goToMillisecond = (n) => vi.setSystemTime(Date.now() + n - 1);
  tryBothSides([
    [
      'a call can be answered',
      900_000,
      async (n) => {
        const { allow } = await hold();
        goToMillisecond(n);
        return allow();
      },
      'ran out of time',
    ],
    [
      'its caller can then come back',
      900_000,
      async (n) => {
        const { allow, comeBack } = await hold();
        goToMillisecond(60_000);
        await allow();
        goToMillisecond(n);
        return comeBack();
      },
      'expired',
    ],
  ]);
});

describe('pages', () => {
  const pageOf = (user) => scriptedPage(gateway, { user: `${user}${serial++}` });
  const report = async (tools, more?) => refusalIn(await (await pageOf('one')).report('tab', tools, more));
  const toolsOf = (bytes) => paddedTo(bytes, (description) => [pageTool('a', { description })]);
  tryBothSides([
    ["a tab's tools", 1000, (n) => report(times(n, (at) => pageTool(`t${at}`)))],
    ["the bytes of a tab's tools", MIB, (n) => report(toolsOf(n))],
    ["a tab's URL", 2000, (n) => report([], { url: addressOf(n, `${SHOP}/`) })],
    [
      'messages in a request',
      1000,
      async (n) => refusalIn(await (await pageOf('one')).say(...times(n, () => ({ left: 'a' })))),
    ],
    [
      "a user's tabs",
      100,
      async (n) => {
        const page = await pageOf('many');
        return filling((at) => page.report(`tab${at}`, []).then(refusalIn))(n);
      },
    ],
    [
      "the bytes of a user's tabs",
      16 * MIB,
      async (n) => {
        const page = await pageOf('large');
        // Entries that are no tools count too, and cost the catalog nothing.
        const reportOf = (tab, bytes) =>
          page.report(
            tab,
            paddedTo(bytes, (pad) => [pad]),
          );
        await Promise.all(times(16, (at) => reportOf(`tab${at}`, MIB - 1)));
        return refusalIn(await reportOf('last', n - 16 * (MIB - 1)));
      },
    ],
  ]);
});

describe('the packs', () => {
  const download = (path) => thrownBy(() => fetchPage(origin + path, [origin], new AbortController().signal));
  const nested = (depth) => (depth === 0 ? { type: 'object' } : { type: 'object', not: nested(depth - 1) });
  tryBothSides([
    ["a built-in's name", 128, (n) => thrownBy(() => builtin(x(n)))],
    ["the nesting of a built-in's schema", 100, (n) => thrownBy(() => builtin('a', { inputSchema: nested(n) }))],
    ["a reminder's message", 2000, (n) => call('createReminder', { message: x(n), inMinutes: 60 })],
    [
      "a reminder's minutes",
      3660 * 24 * 60,
      (n) => call('createReminder', { message: 'a', inMinutes: n }),
      'ten years',
    ],
    ['a memory', 10_000, (n) => call('addMemory', { content: x(n) })],
    ['a query for memories', 10_000, (n) => call('searchMemories', { query: x(n) })],
    ['memories found', 100, (n) => call('searchMemories', { query: 'a', limit: n })],
    [
      "Supermemory's answer",
      8 * MIB,
      (n) => {
        answerBytes = n;
        return call('searchMemories', { query: 'a' }).finally(() => {
          answerBytes = 100;
        });
      },
      '8 MiB',
    ],
    ['a web search', 400, (n) => call('webSearch', { query: x(n) })],
    ['its hits', 20, (n) => call('webSearch', { query: 'a', limit: n })],
    ['the pages of a deep search', 5, (n) => call('deepWebSearch', { query: 'a', pages: n })],
    ['the text of each', 20_000, (n) => call('deepWebSearch', { query: 'a', maxLength: n })],
    ["a page's address", 8000, (n) => call('retrieve', { url: addressOf(n) })],
    ["a page's text", 100_000, (n) => call('retrieve', { url: origin, maxLength: n })],
    [
      'pages being read for one user',
      20,
      async (n) => {
        const retrieve = createSearchTools().find(({ name }) => name === 'retrieve');
        // All are counted in before the first finds that it was cancelled.
        const context = { user: 'ada', signal: AbortSignal.abort() };
        const results = await Promise.all(times(n, () => retrieve.run({ url: origin }, context)));
        return results.map(({ content }) => content[0].text).find((text) => !text.includes('aborted'));
      },
    ],
    ['a download', 5 * MIB, (n) => download(`/plain/${n}`), '5 MiB'],
    ['a download once unpacked', 5 * MIB, (n) => download(`/packed/${n}`), '5 MiB'],
    ['redirects', 5, (n) => download(`/hops/${n}`)],
  ]);
});
