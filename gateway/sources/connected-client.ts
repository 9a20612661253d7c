import type { JsonObject } from '../../core/json.js';
import { type ClientWindow, type WindowRule, wasMovedFrom } from '../config/client-window.js';
import { projectSeenFrom } from '../config/project-folders.js';
import type { ServerConfig } from '../config/types.js';
import type { McpClient } from './source.js';

/** How long the answers need to reach a client. */
const DELIVERY_MS = 400;

/** How long Claude Code holds a first prompt for a server. */
function claudeCodeWaitMs(env: ClientWindow['env']): number {
  const isBlocking = /^(0|false|no|off)$/i.test(env.MCP_CONNECTION_NONBLOCKING ?? '');
  const connectMs = isBlocking ? Number(env.MCP_CONNECT_TIMEOUT_MS) || 5000 : 0;
  return connectMs + (Number(env.CLAUDE_CODE_MCP_STARTUP_WAIT_MS) || 2000);
}

/** Whether an MCP client's servers may differ from those that its user sees in the console. */
export function dependsOnClient({ session, project }: ServerConfig): boolean {
  return session === 'client' || project !== undefined;
}

/**
 * An MCP client that has servers to itself: a window behind `toolbay stdio`, a session over HTTP, or all of a user's
 * requests that have neither.
 */
export class ConnectedClient {
  usedAt = Date.now();
  /** What it can do, once it has said. Its own servers are told the same. */
  capabilities?: JsonObject;
  /** What its own settings forbid. */
  rules: readonly WindowRule[] = [];
  /** For a client that handles `list_changed`: when to stop waiting for slow servers, and list those that are ready. */
  listDeadline?: number;
  /** The length at which it cuts instructions, and by group those that its handshake left out. Later servers are not included. */
  instructions?: { cap: number; omitted: ReadonlyMap<string, string> };
  /** The way to ask it for its roots between calls, if there is one now. */
  findRootsClient: () => McpClient | undefined = () => undefined;

  constructor(
    readonly id: string,
    readonly user: string,
    readonly window?: ClientWindow,
    /** False when it stands for several programs that cannot be told apart. */
    readonly isSingle = true,
  ) {}

  introduce(name: string | undefined, capabilities: JsonObject): void {
    if (!this.isSingle) return;
    this.capabilities = capabilities;
    // Claude Code starts without a slow server. If that were the gateway, it would start with no tools at all.
    if (name !== 'claude-code' || !this.window) return;
    const { env, startedAt } = this.window;
    this.listDeadline = startedAt + claudeCodeWaitMs(env) - DELIVERY_MS;
  }

  /** What a server is called here. An alias from another client is ignored, or it would inherit this client's rules for that name. */
  nameOf(id: string, { alias, movedFrom }: ServerConfig): string {
    const client = this.window?.client;
    return client === undefined || !movedFrom || wasMovedFrom(client, movedFrom) ? (alias ?? id) : id;
  }

  /** The servers that it is offered. Of several that go by one name, it gets that of the innermost project. */
  choose(servers: Record<string, ServerConfig>): [string, ServerConfig][] {
    const depthOf = ({ project }: ServerConfig): number => project?.length ?? 0;
    const { window } = this;
    const offered = Object.entries(servers).filter(
      ([, { project }]) => project === undefined || (window && projectSeenFrom(window, project)),
    );
    const deepest = new Map<string, number>();
    for (const [id, server] of offered) {
      const name = this.nameOf(id, server);
      deepest.set(name, Math.max(depthOf(server), deepest.get(name) ?? 0));
    }
    return offered.filter(([id, server]) => depthOf(server) === deepest.get(this.nameOf(id, server)));
  }
}
