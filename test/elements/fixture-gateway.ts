// A real gateway for the element tests, with a gate in front of it that can fail one user's requests.
import { mkdtempSync, rmSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { createGateway, createTool, signToken } from '../../gateway/index.js';
import { listenOnLoopback } from '../support/servers/loopback.js';
import { startScripted, tool } from '../support/servers/scripted.js';

const SECRET = 'a secret for the element tests, and nothing else';
const EVERYTHING = createRequire(import.meta.url).resolve('@modelcontextprotocol/server-everything/dist/index.js');

/** `offline` drops every connection; `hold` keeps writes waiting until the fault is lifted. */
export type Fault = 'offline' | 'hold' | 'none';

const builtin = (name: string, description: string, more = {}) =>
  createTool({ name, description, handler: () => name, ...more });

const BUILTINS = [
  builtin('getActiveTab', 'Reads the address of the tab in front.', { category: 'Tabs & Navigation' }),
  builtin('navigateTo', 'Opens an address.', { category: 'Tabs & Navigation' }),
  builtin('executeScript', 'Runs a script.', { category: 'Tabs & Navigation', gate: () => 'Allow scripts first.' }),
];

export const DOCS_TOOLS = [
  tool('search', { description: 'Finds pages.' }),
  tool('read_page', { title: 'Read a page', description: 'Gives a résumé of one page.' }),
  tool('markup', { description: '<img src=x onerror="window.injected=1"><b>bold</b>' }),
];

/** `everything` adds the official reference server, at the cost of a process. */
export async function startFixtureGateway(origins: string[], { everything = false, builtins = ['reminders'] } = {}) {
  const data = mkdtempSync(join(tmpdir(), 'toolbay-elements-'));
  const docs = await startScripted({ tools: DOCS_TOOLS });
  const broken = await listenOnLoopback((_request, response) => response.writeHead(500).end());
  const gateway = await createGateway({
    data,
    origins,
    auth: { secret: SECRET },
    allowPrivateAddresses: true,
    log: (level, message, fields) => level === 'error' && console.error(message, fields),
    builtins,
    ui: { root: data },
    tools: BUILTINS,
    mcpServers: everything
      ? { everything: { command: process.execPath, args: [EVERYTHING, 'stdio'], session: 'shared' } }
      : { docs: { url: docs.url, title: 'Docs' }, broken: { url: broken.url, title: 'Broken' } },
  });
  const answer = getRequestListener(new Hono().route('/bay', gateway.app).fetch);

  const users = new Map<
    string,
    { fault: Fault; requests: string[]; open: Set<ServerResponse>; held: (() => void)[] }
  >();
  const server = await listenOnLoopback((request: IncomingMessage, response: ServerResponse) => {
    const user = users.get(request.headers.authorization?.slice('Bearer '.length) ?? '');
    if (user?.fault === 'offline') return void response.destroy();
    user?.requests.push(`${request.method} ${request.url?.slice('/bay'.length)}`);
    user?.open.add(response.on('close', () => user.open.delete(response)));
    if (user?.fault === 'hold' && request.method !== 'GET') user.held.push(() => answer(request, response));
    else answer(request, response);
  });

  function userOf(token: string) {
    const user = users.get(token);
    if (!user) throw new Error('That token was not given out here.');
    return user;
  }

  return {
    url: new URL('/bay', server.url).href,
    /** A working MCP server, for tests that add one. */
    serverUrl: docs.url,
    async signIn(user: string, scopes: string[]): Promise<string> {
      const token = await signToken({ secret: SECRET, user, scopes });
      if (!users.has(token)) users.set(token, { fault: 'none', requests: [], open: new Set(), held: [] });
      return token;
    },
    setFault(token: string, fault: Fault): void {
      const user = userOf(token);
      user.fault = fault;
      if (fault === 'offline') for (const response of user.open) response.destroy();
      for (const release of user.held.splice(0)) release();
    },
    traffic: (token: string) => ({ requests: userOf(token).requests, open: userOf(token).open.size }),
    async close(): Promise<void> {
      await gateway.close();
      await Promise.all([server.close(), docs.close(), broken.close()]);
      rmSync(data, { recursive: true, force: true });
    },
  };
}
