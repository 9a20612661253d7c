import { basename, extname, join } from 'node:path';
import { isJsonObject } from '../../../../core/json.js';
import { type Client, commandKeys, hiddenSwitchesRisk } from '../client.js';
import { flatHookRules } from '../rules/hooks.js';
import { editableIn, type Settings } from '../rules/settings.js';
import { applicationFolder } from './application-folder.js';

const userFolder = (settings: Settings): string => join(applicationFolder(settings), 'Code', 'User');

export const vscode: Client = {
  names: ['vscode'],
  title: 'VS Code',
  userFile: (settings) => join(userFolder(settings), 'mcp.json'),
  section(file, root) {
    if (extname(file) === '.code-workspace') return ['settings', 'mcp', 'servers'];
    if ('mcp.servers' in root) return ['mcp.servers'];
    if (basename(file) === 'settings.json' || isJsonObject(root.mcp)) return ['mcp', 'servers'];
    return basename(file) === '.mcp.json' ? ['mcpServers'] : ['servers'];
  },
  projectFiles: ['.vscode/mcp.json', '.vscode/settings.json', '.mcp.json'],
  isDesktop: true,
  needsProjectEntry: true,
  entry: (launch) => ({ type: 'stdio', ...commandKeys(launch) }),
  async rules(server, settings) {
    const { home, project } = settings;
    const files = [
      ...editableIn(join(home, '.copilot', 'hooks'), '.json', 'user'),
      ...(project ? editableIn(join(project, '.github', 'hooks'), '.json', 'team') : []),
    ];
    return flatHookRules(await settings.layers(files), server, /ToolUse/, settings);
  },
  risks: async (settings) => hiddenSwitchesRisk('VS Code', join(userFolder(settings), 'globalStorage', 'state.vscdb')),
};
