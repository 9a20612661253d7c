import { join } from 'node:path';
import { type Client, commandKeys } from '../client.js';
import { flatHookRules } from '../rules/hooks.js';
import { editable, inProject, type Settings } from '../rules/settings.js';

const folderOf = ({ home }: Settings): string => join(home, '.codeium', 'windsurf');

export const windsurf: Client = {
  names: ['windsurf'],
  title: 'Windsurf',
  userFile: (settings) => join(folderOf(settings), 'mcp_config.json'),
  section: () => ['mcpServers'],
  projectFiles: [],
  isDesktop: true,
  entry: commandKeys,
  async rules(server, settings) {
    const layers = await settings.layers([
      editable(join(folderOf(settings), 'hooks.json'), 'user'),
      ...inProject(settings, '.windsurf', 'hooks.json'),
    ]);
    return flatHookRules(layers, server, /_mcp_tool_use$/, settings);
  },
};
