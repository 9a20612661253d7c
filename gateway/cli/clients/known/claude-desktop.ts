import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { type Client, commandKeys, hiddenSwitchesRisk } from '../client.js';
import type { Settings } from '../rules/settings.js';
import { applicationFolder } from './application-folder.js';

const CONFIG = 'claude_desktop_config.json';

/** Windows gives the MSIX build a folder of its own. It reads the config there if there is one, else the usual. */
function folderOf(settings: Settings): string {
  const usual = join(applicationFolder(settings), 'Claude');
  const packages = join(settings.env.LOCALAPPDATA || join(settings.home, 'AppData', 'Local'), 'Packages');
  const installed = existsSync(packages) ? readdirSync(packages).filter((name) => name.startsWith('Claude_')) : [];
  const own = installed.map((name) => join(packages, name, 'LocalCache', 'Roaming', 'Claude'));
  return [...own, usual].find((folder) => existsSync(join(folder, CONFIG))) ?? own[0] ?? usual;
}

export const claudeDesktop: Client = {
  names: ['claude-desktop'],
  title: 'Claude Desktop',
  userFile: (settings) => join(folderOf(settings), CONFIG),
  section: () => ['mcpServers'],
  projectFiles: [],
  isDesktop: true,
  entry: commandKeys,
  risks: async (settings) => hiddenSwitchesRisk('Claude Desktop', join(folderOf(settings), 'Local Storage')),
};
