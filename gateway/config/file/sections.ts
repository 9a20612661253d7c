// Where a file keeps its servers.
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import { objectAt, type Path, valueAt } from '../value-at.js';

export const SECTION_KEYS = ['mcpServers', 'servers', 'mcp_servers', 'mcp.servers'];
/** Top-level keys that say something of servers. */
export const SERVER_ROOT_KEYS = [...SECTION_KEYS, 'mcp', 'allowMCPServers', 'excludeMCPServers', 'disabledMcpServers'];

export function isServerLike(value: unknown): boolean {
  if (!isJsonObject(value)) return false;
  const { command, url, httpUrl, serverUrl } = value;
  return Array.isArray(command) || [command, url, httpUrl, serverUrl].some((given) => typeof given === 'string');
}

/** JSON has no comments, so people write "_args" or "//". */
export const isComment = (key: string): boolean => /^[_$/#]/.test(key);

/** The objects of servers that a file has. `candidates` are for a product that keeps them somewhere unusual. */
export function findSections(root: JsonObject, candidates?: Path[]): Path[] {
  const usual: Path[] = [...SECTION_KEYS.map((key) => [key]), ['mcp', 'servers'], ['settings', 'mcp', 'servers']];
  return (candidates ?? usual).filter((path) => (valueAt(root, path) ?? null) !== null);
}

/** A plugin's `.mcp.json`, or a pasted snippet, has its servers at the top. */
export function isBareSection(root: JsonObject): boolean {
  const entries = Object.entries(root).filter(([key, value]) => !isComment(key) || isJsonObject(value));
  return entries.length > 0 && entries.every(([, value]) => isServerLike(value));
}

/** Where the gateway's config keeps its servers. A new one goes in the first, which may not exist yet. */
export function editableSections(root: JsonObject, candidates?: Path[], usual = 'mcpServers'): [Path, ...Path[]] {
  const [first = isBareSection(root) ? [] : [usual], ...others] = findSections(root, candidates);
  return [first, ...others];
}

/** Claude Code's servers for one folder, which come before those for all. */
export function projectSection(folder: string): Path {
  return ['projects', folder, 'mcpServers'];
}

/** The folders for which a Claude Code file holds servers of their own. */
export function projectsWithServers(root: JsonObject): string[] {
  return Object.keys(objectAt(root, ['projects'])).filter(
    (folder) => Object.keys(valueAt(root, projectSection(folder)) ?? {}).length > 0,
  );
}
