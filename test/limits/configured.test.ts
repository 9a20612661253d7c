// Sizes and counts that the config sets, where the tests beside their features do not go to the very edge.
import { describe, onTestFinished, vi } from 'vitest';
import { reserve } from '../../gateway/features/llm/budget.js';
import { EventStream } from '../../gateway/http/event-stream.js';
import { builtin, serverWith } from '../api/rest.js';
import { paddedTo, thrownBy, times, x } from './both-sides.js';
import { ADDRESS, gatewayInProcess, newRuntime, refusalIn } from './in-process.js';
import { tryInTime } from './stopped-clock.js';

const SMALL_RESULTS = { resultBytes: 10_000 };
const firstRefusal = async (answers) => (await Promise.all(answers)).map(refusalIn).find(Boolean);

describe('limits', () =>
  tryInTime([
    [
      'callsPerSecond',
      20,
      async (n) => {
        const { ada } = await gatewayInProcess({ tools: [builtin('quick')], limits: { callsPerSecond: 20 } });
        await ada.set({ quick: true });
        return firstRefusal(times(n, () => ada.call('quick')));
      },
      'limits.callsPerSecond',
    ],
    [
      "resultBytes, of a server's message",
      10_000,
      async (n) => {
        function answer(_, { id, response }) {
          const message = paddedTo(n, (text) => ({
            jsonrpc: '2.0',
            id,
            result: { content: [{ type: 'text', text }] },
          }));
          response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(message));
        }
        const { url } = await serverWith(['big'], { on: { 'tools/call': answer } });
        const { ada } = await gatewayInProcess({ mcpServers: { a: { url } }, limits: SMALL_RESULTS });
        return refusalIn(await ada.call('a__big'));
      },
      'limits.resultBytes',
    ],
    [
      "resultBytes, of a batch's answers",
      10_000,
      async (n) => {
        const { ada } = await gatewayInProcess({ limits: SMALL_RESULTS });
        // An answer repeats its request's id.
        const pingOf = (length) => paddedTo(length, (id) => ({ jsonrpc: '2.0', id, result: {} })).id;
        const batch = [4000, n - 4000].map((length) => ({ jsonrpc: '2.0', id: pingOf(length), method: 'ping' }));
        return (await ada.send('POST', '/mcp', batch)).body.find(({ error }) => error)?.error.message;
      },
      'limits.resultBytes',
    ],
    [
      'twice resultBytes, for an HTTP+SSE client that is behind',
      20_000,
      async (n) => {
        const { ada } = await gatewayInProcess({ limits: SMALL_RESULTS });
        const send = vi.spyOn(EventStream.prototype, 'send');
        onTestFinished(() => send.mockRestore());
        const response = await fetch(`${ADDRESS}/mcp`, { headers: { ...ada.headers, accept: 'text/event-stream' } });
        const reader = response.body.getReader();
        while (!Buffer.from((await reader.read()).value).includes('endpoint'));
        const stream = send.mock.contexts.at(-1);
        stream.keepAlive(x(n - '\n\n'.length));
        stream.send('message', '{}');
        return stream.isOpen ? undefined : 'cut off';
      },
      'cut off',
    ],
    [
      'profileChoicesPerUser',
      10,
      async (n) => {
        const { ada } = await gatewayInProcess({ limits: { profileChoicesPerUser: 10 } });
        async function fill(name, count) {
          await ada.send('POST', '/api/profiles', { name });
          const tools = Object.fromEntries(times(count, (at) => [`t${at}`, false]));
          return refusalIn(await ada.send('PATCH', `/api/groups/mcp:a?profile=${name}`, { tools }));
        }
        return (await fill('one', 4)) ?? fill('two', n - 4);
      },
      'limits.profileChoicesPerUser',
    ],
  ]));

describe('llm', () =>
  tryInTime([
    [
      'budget',
      5000,
      async (n) => {
        const { store } = await newRuntime();
        const setAside = (tokens) => reserve(store.spending, 'ada', { tokens: 5000, per: 'day' }, tokens, () => 0);
        await setAside(2000);
        return thrownBy(() => setAside(n - 2000));
      },
      '3,000 are left',
    ],
  ]));
