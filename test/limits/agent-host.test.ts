// The limits of the in-page agent, at their defaults.
import { afterAll, describe, expect, onTestFinished } from 'vitest';
import { createTool } from '../../core/create-tool.js';
import { Semaphore } from '../../core/queue.js';
import { callGatewayTool } from '../../elements/agent/calls/gateway-call.js';
import { RunningCall } from '../../elements/agent/calls/running-call.js';
import { createHost } from '../../elements/agent/index.js';
import { gate } from '../agent/stage.js';
import { startGateway } from '../support/gateway.js';
import { keyed, thrownBy, times, tryBothSides, x } from './both-sides.js';

const readOnly = (name, handler = () => 'Done') =>
  createTool({ name, description: name, annotations: { readOnlyHint: true }, handler });
const WORDS = { choices: [{ message: { content: 'Done' } }] };
function callsTo(name, count = 1) {
  const calls = times(count, (index) => ({ index, id: `c${index}`, function: { name, arguments: '{}' } }));
  return { choices: [{ message: { tool_calls: calls } }] };
}

/** A host whose model keeps its requests. `answer` is given how many there have been. */
function hostWith(options, answer = (_count: number): unknown => WORDS) {
  const requests = [];
  const host = createHost({ ...options, modelFunction: (request) => answer(requests.push(request)) });
  onTestFinished(host.close);
  return { host, requests, send: (settings?) => host.createAgent(settings).send('Go') };
}

describe('the loop', () =>
  tryBothSides([
    [
      'tools',
      128,
      async (n) => (await hostWith({ tools: times(n, (at) => readOnly(`t${at}`)) }).send()).error?.message,
    ],
    [
      'steps',
      10,
      async (n) => {
        const { send } = hostWith({ tools: [readOnly('a')] }, (step) => (step < n ? callsTo('a') : WORDS));
        return (await send()).error?.message;
      },
    ],
    [
      'messages',
      20,
      async (n) => {
        // The other seven are the system prompt, the request, each step's own and two results.
        const answers = [callsTo('a'), callsTo('a', n - 7), callsTo('a'), WORDS];
        const { send, requests } = hostWith({}, (step) => answers[step - 1]);
        await send();
        return requests.at(-1).messages.length === n ? undefined : 'trimmed';
      },
      'trimmed',
    ],
    [
      'a result',
      50_000,
      async (n) => {
        const tools = [readOnly('a', () => x(n))];
        const { send, requests } = hostWith({ tools }, (step) => (step === 1 ? callsTo('a') : WORDS));
        await send();
        const { content } = requests.at(-1).messages.at(-1);
        return content === x(n) ? undefined : `cut at ${content.indexOf('\n[Cut')}`;
      },
    ],
  ]));

describe('the trace', () =>
  tryBothSides([
    [
      'its entries',
      500,
      async (n) => {
        const { host } = hostWith({});
        await host.listPrompts();
        host.trace.clear();
        // Each is one request, and so one entry.
        for (let count = 0; count < n; count++) await host.listPrompts();
        return host.trace.entries.length === n ? undefined : `kept ${host.trace.entries.length}`;
      },
    ],
    [
      'what it keeps of a message',
      20_000,
      async (n) => {
        const { host } = hostWith({ tools: [readOnly('a')] });
        // The object and its value count four each, and the key one.
        const args = { a: x(n - 9) };
        await host.callTool('a', args);
        const kept = host.trace.entries.find(({ kind }) => kind === 'tool').arguments.a;
        return kept === args.a ? undefined : kept.slice(-30);
      },
      '… (19992 characters)',
    ],
  ]));

describe('what runs at once', async () => {
  let held = gate();
  let arrived = 0;
  const wait = () => held.opened.then(() => 'Done');
  const gateway = await startGateway({ tools: [readOnly('wait', () => ++arrived && wait())] });
  afterAll(() => gateway.close());
  tryBothSides([
    [
      'answers',
      5,
      async (n) => {
        held = gate();
        const { send, requests } = hostWith({}, () => wait().then(() => WORDS));
        const turns = times(n, () => send());
        await expect.poll(() => requests.length, { interval: 1 }).toBeGreaterThan(0);
        // The page's server is in memory, so by the next task each agent has asked or is waiting its turn.
        await new Promise(setImmediate);
        const running = requests.length;
        held.open();
        for (const turn of turns) expect((await turn).status).toBe('done');
        return running === n ? undefined : `${running} at once`;
      },
    ],
    [
      'calls, which leave the last place',
      4,
      async (n) => {
        held = gate();
        arrived = 0;
        const { host, send } = hostWith({ gateway: gateway.url }, (step) => (step === 1 ? callsTo('wait', n) : WORDS));
        const turn = send();
        // They leave together, so all that have a place are in the trace before one arrives.
        await expect.poll(() => arrived, { interval: 5 }).toBeGreaterThan(0);
        const running = host.trace.entries.filter(({ method }) => method === 'tools/call').length;
        held.open();
        await turn;
        expect(arrived).toBe(n);
        return running === n ? undefined : `${running} at once`;
      },
    ],
  ]);
});

describe("a server's questions", () => {
  async function play(rounds, questions) {
    let asked = 0;
    let heard = 0;
    const inputRequests = keyed(questions, { method: 'elicitation/create', params: { message: 'Sure?' } });
    function request(_method, { inputResponses = {} }) {
      heard += Object.keys(inputResponses).length;
      return heard < rounds * questions ? { resultType: 'input_required', inputRequests } : {};
    }
    const calling = { signal: new AbortController().signal, contexts: [], onConsent: () => ++asked > 0 };
    const running = new RunningCall({ arguments: {} }, { definition: { name: 'a', inputSchema: {} } }, calling);
    const refusal = await thrownBy(() =>
      callGatewayTool({ gateway: { mcp: { request } }, slots: new Semaphore(1) }, running),
    );
    expect(asked, 'the user is asked nothing in vain').toBe(heard);
    return refusal;
  }
  tryBothSides([
    ['rounds', 20, (n) => play(n, 1), 'too many questions'],
    ['in a round', 20, (n) => play(1, n), 'too many questions'],
  ]);
});
