// MCP comes in two kinds. "Legacy" revisions open with a handshake and may keep a session; "modern" ones put the
// version and the client's capabilities in each request.

export const MODERN_VERSION = '2026-07-28';
export const NEWEST_LEGACY_VERSION = '2025-11-25';
export const LEGACY_VERSIONS: readonly string[] = [
  NEWEST_LEGACY_VERSION,
  '2025-06-18',
  '2025-03-26',
  '2024-11-05',
  '2024-10-07',
];

/** The `_meta` keys of a modern message's envelope. They describe one hop, so they are never passed on. */
export const META = {
  version: 'io.modelcontextprotocol/protocolVersion',
  capabilities: 'io.modelcontextprotocol/clientCapabilities',
  clientInfo: 'io.modelcontextprotocol/clientInfo',
  logLevel: 'io.modelcontextprotocol/logLevel',
  serverInfo: 'io.modelcontextprotocol/serverInfo',
  subscriptionId: 'io.modelcontextprotocol/subscriptionId',
} as const;

export const TASKS_EXTENSION = 'io.modelcontextprotocol/tasks';
export const SKILLS_EXTENSION = 'io.modelcontextprotocol/skills';
/** The `_meta` key by which a legacy message names the task that it is about. */
export const RELATED_TASK = 'io.modelcontextprotocol/related-task';

export const LOG_LEVELS: readonly unknown[] = 'debug info notice warning error critical alert emergency'.split(' ');

/** Whether a log message is at least as severe as `threshold`. */
export function reachesLevel(level: unknown, threshold: string): boolean {
  return LOG_LEVELS.indexOf(level) >= LOG_LEVELS.indexOf(threshold);
}

export type ListKind = 'tools' | 'prompts' | 'resources';
export const LIST_KINDS: readonly ListKind[] = ['tools', 'prompts', 'resources'];

export function listChangedMethod(kind: ListKind): string {
  return `notifications/${kind}/list_changed`;
}
