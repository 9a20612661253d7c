// How long the built-in packs and the model's provider may take, and how much work may wait.
import { afterAll, describe } from 'vitest';
import { normaliseOptions } from '../../gateway/config/normalise.js';
import { ProviderRequest } from '../../gateway/features/llm/provider-request.js';
import { JobThreads } from '../../gateway/kernel/threads/job-threads.js';
import { createMemoryTools } from '../../gateway/sources/builtin/memory.js';
import { writePdf } from '../../gateway/sources/builtin/reports/pdf/write-pdf.js';
import { createReportTools } from '../../gateway/sources/builtin/reports/reports.js';
import { fetchPage } from '../../gateway/sources/builtin/search/fetch-page.js';
import { createSearchTools } from '../../gateway/sources/builtin/search/search.js';
import { builtin } from '../api/rest.js';
import { listenOnLoopback } from '../support/servers/loopback.js';
import { MIB, thrownBy, times, tryBothSides } from './both-sides.js';
import { ADDRESS, newGate, standInForFetch } from './in-process.js';
import { standInForThreads } from './stand-in-threads.js';
import { goToMillisecond, pass, SECOND, tryInTime, until } from './stopped-clock.js';

/** Stands in for a web site and a search provider. */
let answer: (path: string, response) => unknown;
const web = await listenOnLoopback((request, response) => answer(request.url, response));
afterAll(web.close);
const { origin } = new URL(web.url);

const context = (user = 'ada') => ({ user, signal: new AbortController().signal, progress() {} });
const searchTools = () => createSearchTools({ searxngUrl: origin, allowPrivateAddresses: [origin] });
async function run(tools, name, args) {
  const { isError, content } = await tools.find((tool) => tool.name === name).run(args, context());
  return isError ? content[0].text : undefined;
}

/** Gives `outcome`, for a gate that opens in the `n`th millisecond after it was reached. */
async function openedIn(n, gate, outcome) {
  await until(() => gate.arrivals);
  await goToMillisecond(n);
  gate.open();
  return outcome;
}

describe('the time of', () => {
  function slowFetch(body) {
    const gate = newGate();
    standInForFetch(() => gate.wait().then(() => Response.json(body)));
    return gate;
  }
  async function jobOf(n, start, output) {
    const threads = standInForThreads();
    const outcome = start();
    await until(() => threads.length > 0);
    await goToMillisecond(n);
    threads[0].emit('message', { message: { output } });
    return outcome;
  }
  tryInTime([
    [
      'a web search',
      20 * SECOND,
      (n) => {
        const gate = newGate();
        answer = (_, response) => gate.wait().then(() => response.end('{"results":[]}'));
        return openedIn(n, gate, run(searchTools(), 'webSearch', { query: 'a' }));
      },
      '20 s',
    ],
    [
      'a download with its redirect',
      20 * SECOND,
      async (n) => {
        const [first, second] = [newGate(), newGate()];
        answer = (path, response) =>
          path === '/'
            ? first.wait().then(() => response.writeHead(302, { location: '/moved' }).end())
            : second.wait().then(() => response.end('a'));
        const failure = thrownBy(() => fetchPage(origin, [origin], context().signal));
        await until(() => first.arrivals);
        await pass(5 * SECOND);
        first.open();
        return openedIn(n - 5 * SECOND, second, failure);
      },
      '20 s',
    ],
    [
      'parsing a page',
      15 * SECOND,
      (n) => {
        answer = (_, response) => response.end('a');
        return jobOf(n, () => run(searchTools(), 'retrieve', { url: origin }), { text: 'a' });
      },
      '15 s',
    ],
    [
      'making a PDF',
      30 * SECOND,
      (n) => jobOf(n, () => run(createReportTools(), 'generatePDF', { markdown: 'a' }), { pages: 1, bytes: [] }),
      '30 s',
    ],
    [
      'Supermemory',
      30 * SECOND,
      (n) => {
        const tools = createMemoryTools({ apiKey: 'a-key', baseUrl: ADDRESS });
        return openedIn(n, slowFetch({ results: [] }), run(tools, 'searchMemories', { query: 'a' }));
      },
      '30 seconds',
    ],
    [
      'a silent model (llm.silenceMs)',
      30 * SECOND,
      (n) => {
        const request = new ProviderRequest(normaliseOptions({ llm: { baseUrl: ADDRESS } }).llm, MIB);
        return openedIn(
          n,
          slowFetch({}),
          thrownBy(() => request.send({})),
        );
      },
      '30 s',
    ],
  ]);
});

describe('heavy work', () => {
  /** Starts a job for each of these users, which never ends. Gives the first refusal, and how many have a thread. */
  async function start(users) {
    const threads = standInForThreads();
    const jobs = new JobThreads({ script: 'search/thread.js', activity: 'Reading', timeoutMs: SECOND });
    const refusals = [];
    for (const user of users) jobs.run({}, context(user)).catch(({ message }) => refusals.push(message));
    await pass(0);
    return { refusal: refusals[0], waits: threads.length < users.length ? 'One waits.' : undefined };
  }
  tryInTime([
    ["a pack's threads", 2, async (n) => (await start(times(n, String))).waits, 'waits'],
    ["a user's threads", 1, async (n) => (await start(times(n, () => 'ada'))).waits, 'waits'],
    // The first has a thread.
    ["a user's waiting jobs", 20, async (n) => (await start(times(n + 1, () => 'ada'))).refusal],
  ]);
});

describe('what a tool reports', () =>
  tryBothSides([
    [
      'further hits in a deep search',
      3,
      async (n) => {
        const results = times(1 + n, (at) => ({ title: 'a', url: `${origin}/missing/${at}` }));
        answer = (path, response) =>
          path.startsWith('/missing') ? response.writeHead(404).end() : response.end(JSON.stringify({ results }));
        const deep = searchTools().find(({ name }) => name === 'deepWebSearch');
        const { unread } = (await deep.run({ query: 'a', pages: 1 }, context())).structuredContent;
        return unread.length === results.length ? undefined : `Tried ${unread.length - 1}.`;
      },
    ],
    [
      'characters that a PDF cannot print',
      20,
      async (n) => {
        const markdown = times(n, (at) => String.fromCodePoint(0x4e00 + at)).join('');
        const refusal = await thrownBy(() => writePdf({ markdown, pageSize: 'A4', fonts: [] }));
        return [...markdown].every((character) => refusal.includes(character)) ? undefined : refusal;
      },
      'and 1 more',
    ],
    [
      'faults in its arguments',
      10,
      async (n) => {
        const inputSchema = { type: 'object', properties: { days: { type: 'array', items: { type: 'number' } } } };
        const refusal = await run([builtin('a', { inputSchema })], 'a', { days: times(n, String) });
        const named = refusal.match(/days\/\d+/g).length;
        return named === n ? undefined : `Named ${named}.`;
      },
    ],
  ]));
