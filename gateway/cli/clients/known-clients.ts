import { homedir } from 'node:os';
import { basename, extname, join } from 'node:path';
import { isJsonObject, type JsonObject } from '../../../core/json.js';

export interface Client {
  title: string;
  /** The config that applies in all of a user's projects. */
  userFile(): string;
  /** Where in that file its servers are. */
  section(file: string, root: JsonObject): string[];
  /** Whether its entries state their transport. */
  typed: boolean;
}

/** Where Electron applications keep their settings. */
function applicationFolder(): string {
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Application Support');
  if (process.platform === 'win32') return process.env.APPDATA || join(homedir(), 'AppData', 'Roaming');
  return process.env.XDG_CONFIG_HOME || join(homedir(), '.config');
}

function vsCodeSection(file: string, root: JsonObject): string[] {
  if (extname(file) === '.code-workspace') return ['settings', 'mcp', 'servers'];
  if ('mcp.servers' in root) return ['mcp.servers'];
  if (basename(file) === 'settings.json' || isJsonObject(root.mcp)) return ['mcp', 'servers'];
  return basename(file) === '.mcp.json' ? ['mcpServers'] : ['servers'];
}

const section = (): string[] => ['mcpServers'];

export const CLIENTS: ReadonlyMap<string, Client> = new Map(
  Object.entries({
    vscode: {
      title: 'VS Code',
      userFile: () => join(applicationFolder(), 'Code', 'User', 'mcp.json'),
      section: vsCodeSection,
      typed: true,
    },
    cursor: { title: 'Cursor', userFile: () => join(homedir(), '.cursor', 'mcp.json'), section, typed: true },
    'claude-desktop': {
      title: 'Claude Desktop',
      userFile: () => join(applicationFolder(), 'Claude', 'claude_desktop_config.json'),
      section,
      typed: false,
    },
    'claude-code': {
      title: 'Claude Code',
      userFile: () => join(process.env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json'),
      section,
      typed: true,
    },
  }),
);
