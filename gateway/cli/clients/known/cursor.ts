import { join } from 'node:path';
import { type Client, commandKeys, hiddenSwitchesRisk } from '../client.js';
import { flatHookRules } from '../rules/hooks.js';
import { listRules } from '../rules/lists.js';
import { fromGlob } from '../rules/name-pattern.js';
import type { ToolNaming } from '../rules/naming.js';
import { editable, inProject, type Layer, type Settings } from '../rules/settings.js';
import { applicationFolder } from './application-folder.js';

const naming: ToolNaming = { start: (server) => `${server}:`, clean: (name) => name };

function layersOf(settings: Settings, userName: string, projectName = userName): Promise<Layer[]> {
  const userFile = editable(join(settings.home, '.cursor', userName), 'user');
  return settings.layers([userFile, ...inProject(settings, '.cursor', projectName)]);
}

export const cursor: Client = {
  names: ['cursor'],
  title: 'Cursor',
  userFile: ({ home }) => join(home, '.cursor', 'mcp.json'),
  section: () => ['mcpServers'],
  projectFiles: ['.cursor/mcp.json'],
  isDesktop: true,
  needsProjectEntry: true,
  entry: (launch) => ({ type: 'stdio', ...commandKeys(launch) }),
  async rules(server, settings) {
    const allowed = { path: ['mcpAllowlist'], effect: 'allow', naming, read: fromGlob } as const;
    const read = (item: string) => fromGlob(/^Mcp\((.*)\)$/.exec(item)?.[1] ?? '');
    const denied = { path: ['permissions', 'deny'], effect: 'deny', naming, read } as const;
    return [
      ...listRules(await layersOf(settings, 'permissions.json'), server, allowed),
      ...listRules(await layersOf(settings, 'cli-config.json', 'cli.json'), server, denied),
      ...flatHookRules(await layersOf(settings, 'hooks.json'), server, /MCPExecution$|ToolUse/, settings),
    ];
  },
  risks: async (settings) =>
    hiddenSwitchesRisk('Cursor', join(applicationFolder(settings), 'Cursor', 'User', 'globalStorage', 'state.vscdb')),
};
