import type { Config } from './types.js';

/** What a client's own settings say of a server that has been moved out of it. A rule never allows anything. */
export interface WindowRule {
  /** The server's id in the gateway's config, or `*` for all. */
  server: string;
  /**
   * Patterns for tools' original names. They also fit a name in which each character other than a letter, a digit,
   * `_` and `-` has become `_`, as clients write it. Without them the rule is about the whole server.
   */
  tools?: string[];
  action: 'deny' | 'ask';
  /** Where the rule is written, as a sentence for the user and the model. */
  reason: string;
}

/** One running editor window or terminal assistant, as the `toolbay stdio` that it started describes it. */
export interface ClientWindow {
  /** The client's name in `toolbay connect`, if its entry gives one. */
  client?: string;
  /** The folder in which it starts its servers. */
  folder: string;
  /** The project that it has open, which is mostly that folder. */
  project: string;
  env: Record<string, string>;
  /** Variables that the client passed on only to fill in `${…}`, and that no command inherits. */
  withheld: string[];
  /** How long its first list waits for a server that has never been listed. */
  waitMs: number;
  /** When the client started `toolbay stdio`, in milliseconds since the epoch. */
  startedAt: number;
}

/** Whether a server's `movedFrom` names this client. */
export function wasMovedFrom(client: string, movedFrom: unknown): boolean {
  return Array.isArray(movedFrom) && movedFrom.some((origin) => String(origin).startsWith(`${client}:`));
}

export interface WindowSetup {
  /** The config's servers, with the window's folder and variables. */
  servers: Config['mcpServers'];
  rules: WindowRule[];
}

/** Called when a window opens and at each reload, since a server that has just been moved comes with rules. */
export type ReadWindowSetup = (window: ClientWindow) => Promise<WindowSetup>;

/** Where `toolbay stdio` posts its window, and the header that has its credential for that. */
export const WINDOW_PATH = '/mcp/window';
export const WINDOW_KEY_HEADER = 'toolbay-window-key';
/** On an MCP request, the id of the window that it comes from. */
export const WINDOW_HEADER = 'toolbay-window';
