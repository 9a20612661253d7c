import { onTestFinished } from 'vitest';
import { startGateway } from '../support/gateway.js';
import type { Message } from '../support/servers/exact-json.js';
import { CURRENT, type Revision } from '../support/servers/revisions.js';
import { type Script, type ScriptedServer, startScripted } from '../support/servers/scripted.js';
import { type ClientSettings, connectPinned } from './pinned-client.js';
import { RawClient, type RawSettings } from './raw-client.js';

/** One revision with sessions, and the one without. */
export const KINDS = ['2025-11-25', CURRENT] as const;
export const KIND_PAIRS = KINDS.flatMap((client) => KINDS.map((server) => ({ client, server })));

/** Long enough for any server to be in the first list, however busy the machine is. */
export const PATIENT = { firstListWaitMs: 100_000 };

/**
 * Starts scripted servers and a gateway before them, for one test. A script's `config` goes into its server's entry,
 * and `options.mcpServers` adds entries of any other kind.
 */
export async function stage<Id extends string>(
  scripts: Record<Id, Script & { config?: Message }>,
  options: Message = {},
) {
  const servers = {} as Record<Id, ScriptedServer>;
  const mcpServers = { ...options.mcpServers };
  for (const id of Object.keys(scripts) as Id[]) {
    servers[id] = await startScripted(scripts[id]);
    onTestFinished(() => servers[id].close());
    mcpServers[id] = { url: servers[id].url, ...scripts[id].config };
  }
  const gateway = await startGateway({ ...options, mcpServers, limits: { ...PATIENT, ...options.limits } });
  onTestFinished(() => gateway.close());

  return {
    servers,
    gateway,
    async connect(settings?: RawSettings) {
      const client = await RawClient.connect(gateway.mcpUrl, settings);
      onTestFinished(() => client.close());
      return client;
    },
    async connectOfficial(revision: Revision, settings?: ClientSettings) {
      const client = await connectPinned(gateway.mcpUrl, revision, settings);
      onTestFinished(() => client.close());
      return client;
    },
    /** Asks the REST API about a server's group, or changes it. */
    async group(id: string, change?: Message, token?: string): Promise<Message> {
      const response = await fetch(`${gateway.url}/api/groups/${encodeURIComponent(`mcp:${id}`)}`, {
        method: change ? 'PATCH' : 'GET',
        headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
        body: change && JSON.stringify(change),
      });
      if (!response.ok) throw new Error(await response.text());
      return response.json();
    },
  };
}

/** A result without what 2026-07-28 adds to every result, so that it can be compared across revisions. */
export function bare({ resultType, ttlMs, cacheScope, _meta, ...rest }: Message): Message {
  const { 'io.modelcontextprotocol/serverInfo': serverInfo, ...meta } = _meta ?? {};
  return Object.keys(meta).length > 0 ? { ...rest, _meta: meta } : rest;
}
