import { join } from 'node:path';
import { isJsonObject } from '../../../../core/json.js';
import { repositoryOf } from '../../../config/project-folders.js';
import { entriesAt, listAt, valueAt } from '../../../config/value-at.js';
import { atLeast, type Client, commandKeys, commandLineRisk } from '../client.js';
import { flatHookRules } from '../rules/hooks.js';
import { exposedName } from '../rules/naming.js';
import type { MovedServer, Rule } from '../rules/rule.js';
import { editable, editableIn, type Layer, type Settings } from '../rules/settings.js';
import { ownServerRules, serverLayers, switchedOff } from '../rules/whole-server.js';

const PROJECT_FILES = ['.mcp.json', '.github/mcp.json'];
const TEAM_SETTINGS = ['.github/copilot/settings.json', '.github/copilot/settings.local.json'];

const folderOf = ({ env, home }: Settings): string => env.COPILOT_HOME || join(home, '.copilot');

/** What the user has approved for good, in each project. A `toolName` of null is every tool of the server's. */
function approvalRules(layer: Layer, server: MovedServer): Rule[] {
  return entriesAt(layer.root, 'locations').flatMap(([location, saved]) =>
    [valueAt(saved, ['tool_approvals']) ?? []].flat().flatMap((approval): Rule[] => {
      if (!server.written || !isJsonObject(approval) || approval.kind !== 'mcp' || approval.serverName !== server.name)
        return [];
      if (server.project !== undefined && location !== (repositoryOf(server.project) ?? server.project)) return [];
      const { toolName } = approval;
      const rewrite: Rule['rewrite'] = (plan) => {
        for (const tool of typeof toolName === 'string' ? [toolName] : (server.tools ?? [])) {
          const rewritten = { kind: 'mcp', serverName: server.gateway.entryName, toolName: exposedName(server, tool) };
          plan.append(layer.file, ['locations', location, 'tool_approvals'], rewritten);
        }
      };
      return [{ effect: 'allow', layer, what: `an approval for ${location}`, needsTools: !toolName, rewrite }];
    }),
  );
}

export const copilot: Client = {
  names: ['copilot', 'copilot-cli'],
  title: 'Copilot CLI',
  userFile: (settings) => join(folderOf(settings), 'mcp-config.json'),
  section: () => ['mcpServers'],
  projectFiles: PROJECT_FILES,
  isDesktop: false,
  entry: (launch, { callMs }, { tools = ['*'], timeout }) => ({
    type: 'local',
    ...commandKeys(launch),
    tools,
    timeout: atLeast(callMs, timeout, 30_000),
  }),
  risks: async () => [commandLineRisk('--deny-tool, --allow-tool')],
  clientOnlyKeys: ['oauthClientId', 'oidc'],
  async rules(server, settings) {
    const folder = folderOf(settings);
    const roots = settings.project === undefined ? [] : [repositoryOf(settings.project) ?? settings.project];
    const inRepository = (...names: string[]): string[] =>
      roots.flatMap((root) => names.map((name) => join(root, name)));
    const layers = await settings.layers([
      ...['settings.json', 'config.json'].map((name) => editable(join(folder, name), 'user')),
      ...editableIn(join(folder, 'hooks'), '.json', 'user'),
      ...inRepository(...TEAM_SETTINGS).map((file) => editable(file, 'team')),
      ...roots.flatMap((root) => editableIn(join(root, '.github', 'hooks'), '.json', 'team')),
    ]);
    const approvals = await settings.layers([editable(join(folder, 'permissions-config.json'), 'user')]);
    return [
      ...layers
        .filter(({ root }) => listAt(root, ['disabledMcpServers']).includes(server.name))
        .map((layer) => switchedOff(layer, server, 'disabledMcpServers')),
      ...ownServerRules(await serverLayers(inRepository(...PROJECT_FILES), settings), ['mcpServers'], server),
      ...flatHookRules(layers, server, /ToolUse|^permissionRequest$/i, settings),
      ...approvals.flatMap((layer) => approvalRules(layer, server)),
    ];
  },
};
