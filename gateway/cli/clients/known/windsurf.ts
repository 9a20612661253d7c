import { join } from 'node:path';
import { type Client, commandKeys } from '../client.js';
import { type ClientSettings, editable, inProject } from '../rules/client-settings.js';
import { flatHookRules } from '../rules/hooks.js';

const folderOf = ({ home }: ClientSettings): string => join(home, '.codeium', 'windsurf');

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
