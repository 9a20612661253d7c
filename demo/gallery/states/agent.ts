import type { TraceSnapshot } from 'toolbay/agent';
import { GATEWAY, type Section } from '../section.js';

const TURNS = [
  { request: 'Which ferns are in stock?', usage: { input: 2140, output: 96 } },
  { request: 'Put two in my cart', usage: { input: 4630, output: 58, estimated: true } },
];
const BUDGET = { tokens: 200_000, used: 31_400, per: 'day' };

const at = Date.now();
const params = { name: 'warehouse__stock', arguments: { plant: 'fern' } };
const result = { content: [{ type: 'text', text: '12 in stock' }] };
const TRACE: TraceSnapshot = {
  entries: [
    {
      id: 1,
      at,
      kind: 'model',
      durationMs: 840,
      request: { messages: [{ role: 'user', content: 'Any ferns?' }] },
      usage: { input: 2140, output: 24 },
    },
    { id: 2, at, kind: 'tool', durationMs: 41, server: 'gateway', status: 'done', ...params, result },
    {
      id: 3,
      at,
      kind: 'rpc',
      durationMs: 38,
      server: 'gateway',
      direction: 'sent',
      method: 'tools/call',
      message: { id: 7, method: 'tools/call', params },
      reply: { id: 7, result },
    },
    { id: 4, at, kind: 'log', server: 'gateway', level: 'warning', data: 'The count is an hour old.' },
    {
      id: 5,
      at,
      kind: 'model',
      durationMs: 120,
      request: {},
      error: { code: 'llm_rate_limited', message: 'The provider answered 429.' },
    },
  ],
  statistics: [{ name: 'warehouse__stock', calls: 1, failures: 0, totalMs: 41, maxMs: 41 }],
  connections: [
    { server: 'page', status: 'ready', latencyMs: 0.3 },
    { server: 'gateway', status: 'ready', latencyMs: 6 },
  ],
};
const setTrace = (element: HTMLElement): unknown => Object.assign(element, { trace: TRACE });

export const AGENT_SECTIONS: Section[] = [
  {
    title: '<tool-agent>',
    summary:
      'A chat with an assistant that uses exactly the tools that are on. This one is live, on the demo’s gateway.',
    states: [
      {
        title: 'With the gateway’s model, or how to set one up',
        markup: `<tool-agent gateway="${GATEWAY}" debug ephemeral></tool-agent>`,
        wide: true,
      },
    ],
  },
  {
    title: '<token-usage>',
    summary: 'What a conversation has cost, in total and for each turn.',
    states: [
      {
        title: 'With a budget',
        markup: `<token-usage open turns='${JSON.stringify(TURNS)}' budget='${JSON.stringify(BUDGET)}'></token-usage>`,
      },
      { title: 'Compact', markup: `<token-usage compact turns='${JSON.stringify(TURNS.slice(0, 1))}'></token-usage>` },
    ],
  },
  {
    title: '<mcp-debug>',
    summary: 'What an agent has sent and received. These show a sample trace.',
    states: [
      { title: 'Messages', markup: '<mcp-debug for="my-agent"></mcp-debug>', setup: setTrace, wide: true },
      { title: 'Statistics', markup: '<mcp-debug for="my-agent" view="statistics"></mcp-debug>', setup: setTrace },
      { title: 'Nothing yet', markup: '<mcp-debug for="my-agent"></mcp-debug>' },
    ],
  },
];
