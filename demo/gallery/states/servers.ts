import type { Client, ServerInfo, ServerInput } from 'toolbay/client';
import type { ToolStore } from 'toolbay/elements';
import { failing, problem, sample } from '../fake-stores.js';
import { GATEWAY, type Section } from '../section.js';

const MARKUP = `<mcp-servers gateway="${GATEWAY}"></mcp-servers>`;

function server(title: string, more: Partial<ServerInfo> = {}): ServerInfo {
  const id = title.toLowerCase();
  const url = `https://${id}.example/mcp`;
  return {
    id,
    group: `mcp:${id}`,
    title,
    owner: 'user',
    editable: true,
    type: 'http',
    url,
    status: 'ready',
    tools: 0,
    ...more,
  };
}

const SERVERS = [
  server('Files', { owner: 'config', editable: false, type: 'stdio', url: undefined, tools: 14 }),
  server('Docs', { tools: 2, warnings: ['The tool “export” was left out: its input schema is not an object.'] }),
  server('Billing', { status: 'error', error: 'billing.example refused the connection.' }),
  server('Calendar', { status: 'unauthorized', error: 'It answered 401. Check its key.' }),
  server('Tracker', { status: 'connecting' }),
  server('Archive', { status: 'disabled' }),
];

/** A client's server methods over a list in memory. Nothing is connected to. */
function fake(initial: ServerInfo[], store = sample()): ToolStore & Partial<Client> {
  let servers = initial;
  return {
    ...(store as ToolStore & Partial<Client>),
    listServers: async () => servers,
    reconnectServer: async (id) => server(id),
    async addServer({ id, url }: ServerInput) {
      servers = [...servers, server(id, { url, status: 'connecting' })];
      return server(id);
    },
    async removeServer(id) {
      servers = servers.filter((other) => other.id !== id);
    },
    callTool: () => Promise.reject(problem(404, 'not_found', 'These servers are only samples.')),
  };
}

export const SERVER_SECTIONS: Section[] = [
  {
    title: '<mcp-servers>',
    summary: 'Lists, adds, reconnects and removes a user’s servers. Paste a URL or a config snippet.',
    states: [
      { title: 'Every status', markup: MARKUP, store: () => fake(SERVERS), wide: true },
      { title: 'No servers', markup: MARKUP, store: () => fake([]) },
      { title: 'Read-only', markup: MARKUP.replace('><', ' readonly><'), store: () => fake(SERVERS.slice(0, 3)) },
      { title: 'Offline', markup: MARKUP, store: () => fake([], failing(problem(0, 'unreachable'))) },
    ],
  },
];
