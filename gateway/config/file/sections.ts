// Where each product keeps its servers in a file, and which of them it has switched off.
import { basename, dirname, resolve } from 'node:path';
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import type { Path } from '../place.js';
import { isServerLike } from './server-spellings.js';

export const SECTION_KEYS = ['mcpServers', 'servers', 'mcp_servers', 'mcp.servers'];
/** Top-level keys that say something of servers. */
export const SERVER_ROOT_KEYS = [...SECTION_KEYS, 'mcp', 'allowMCPServers', 'excludeMCPServers', 'disabledMcpServers'];

export function valueAt(root: unknown, path: Path): unknown {
  return path.reduce((value, key) => (isJsonObject(value) && Object.hasOwn(value, key) ? value[key] : undefined), root);
}

/** The objects of servers that a file has. */
export function findSections(root: JsonObject): Path[] {
  const paths: Path[] = [...SECTION_KEYS.map((key) => [key]), ['mcp', 'servers'], ['settings', 'mcp', 'servers']];
  return paths.filter((path) => (valueAt(root, path) ?? null) !== null);
}

/** A plugin's `.mcp.json`, or a pasted snippet, has its servers at the top. */
export function isBareSection(root: JsonObject): boolean {
  const entries = Object.values(root);
  return entries.length > 0 && entries.every(isServerLike);
}

/** Claude Code's servers for one folder, which come before those for all. */
export function projectSection(folder: string): Path {
  return ['projects', folder, 'mcpServers'];
}

/** The folders for which a Claude Code file holds servers of their own. */
export function projectsWithServers(root: JsonObject): string[] {
  return Object.keys(isJsonObject(root.projects) ? root.projects : {}).filter(
    (folder) => Object.keys(valueAt(root, projectSection(folder)) ?? {}).length > 0,
  );
}

/** Gemini CLI and Claude Code switch servers off in lists beside them. */
export function isSwitchedOff(root: JsonObject, id: string, project: string): boolean {
  const list = (...path: string[]): unknown[] | undefined => {
    const value = valueAt(root, path);
    return Array.isArray(value) && value.length > 0 ? value : undefined;
  };
  const allowed = list('mcp', 'allowed') ?? list('allowMCPServers');
  const excluded = [
    list('mcp', 'excluded'),
    list('excludeMCPServers'),
    list('disabledMcpServers'),
    list('projects', project, 'disabledMcpServers'),
  ];
  return allowed?.includes(id) === false || excluded.some((ids) => ids?.includes(id));
}

export function isGeminiFile(file: string): boolean {
  return basename(dirname(resolve(file))) === '.gemini';
}
