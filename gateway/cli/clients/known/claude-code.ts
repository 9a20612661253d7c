import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isJsonObject, type JsonObject } from '../../../../core/json.js';
import { legalName } from '../../../../core/names.js';
import { matchesPattern } from '../../../../core/patterns.js';
import { foldersUpFrom, projectSeenFrom, realFolder, repositoryOf } from '../../../config/project-folders.js';
import { entriesAt, listAt, objectsAt, valueAt } from '../../../config/value-at.js';
import { atLeast, blanketApprovalRisk, type Client, commandKeys, commandLineRisk } from '../client.js';
import { isOutdated } from '../gateway-servers.js';
import { wordsOf } from '../own-entries.js';
import { isSameValue } from '../plan/changes.js';
import { type FrontMatterSyntax, frontMatterRules } from '../rules/front-matter.js';
import { type HookSyntax, hookRules } from '../rules/hooks.js';
import { listRules } from '../rules/lists.js';
import { fromGlob, type NamePattern } from '../rules/name-pattern.js';
import type { ToolNaming } from '../rules/naming.js';
import { fixedGuard, type MovedServer, type Rule } from '../rules/rule.js';
import type { Layer, Settings } from '../rules/settings.js';
import { onlyInItsProject, ownServerRules, serverLayers, switchedOff } from '../rules/whole-server.js';
import {
  localFile,
  MANAGED_FOLDER,
  markdownFiles,
  pluginLayers,
  projectFolders,
  settingsLayers,
  stateFile,
} from './claude-code-settings.js';

const naming: ToolNaming = { start: (server) => `mcp__${legalName(server)}__`, clean: legalName };

/** `mcp__db` is the whole server. A rule for a server's tool that has parentheses is ignored. */
function readRule(rule: string): NamePattern {
  if (rule.includes('(')) return [];
  return fromGlob(/^mcp__(?!.*(__|\*))/.test(rule) ? `${rule}__*` : rule);
}

/** An allow rule counts only if it spells out the server. */
const readAllowRule = (rule: string): NamePattern => (/^mcp__[^*]+(__|$)/.test(rule) ? readRule(rule) : []);

const HOOKS: HookSyntax = { naming, events: /ToolUse|^Permission/, hasLists: true };

const FRONT_MATTER: FrontMatterSyntax = {
  naming,
  read: readRule,
  effectOf(key) {
    if (/^disallowed-?tools$/i.test(key)) return 'guard';
    if (key === 'tools') return 'offer';
    return key === 'allowed-tools' ? 'allow' : undefined;
  },
  fixedKeys: ['hooks', 'mcpServers'],
};

/** `allowedMcpServers` and `deniedMcpServers` go by a server's name, command or address, none of which it keeps. */
function policyRules(layers: Layer[], server: MovedServer): Rule[] {
  const fits = (item: unknown): boolean =>
    isJsonObject(item) &&
    (item.serverName === server.name ||
      isSameValue(item.serverCommand, wordsOf(server.entry)) ||
      (typeof item.serverUrl === 'string' && matchesPattern(item.serverUrl, String(server.entry.url))));
  const listOf = ({ root }: Layer, key: string): unknown[] => [root[key] ?? []].flat();
  const rules = layers
    .filter((layer) => listOf(layer, 'deniedMcpServers').some(fits))
    .map((layer) => switchedOff(layer, server, 'deniedMcpServers'));
  const limiting = layers.filter(({ root }) => root.allowedMcpServers !== undefined);
  const binding = limiting.some(({ root }) => root.allowManagedMcpServersOnly)
    ? limiting.filter(({ scope }) => scope === 'managed')
    : limiting;
  const isUncertain = binding.some((layer) => listOf(layer, 'allowedMcpServers').some(fits));
  const obstacle = "would see only the gateway's entry";
  return [...rules, ...binding.map((layer) => fixedGuard(layer, 'allowedMcpServers', obstacle, isUncertain))];
}

/** Which servers a window has at all. */
async function serverRules(layers: Layer[], server: MovedServer, settings: Settings): Promise<Rule[]> {
  const { project } = settings;
  const file = stateFile(settings);
  const state = await settings.root(file);
  const user: Layer = { file, scope: 'user', root: state };
  const folders = projectFolders(settings);
  const ofProject = objectsAt(state, 'projects')
    .filter(([folder]) => folders.includes(settings.once(`real ${folder}`, () => realFolder(folder))))
    .map(([, root]): Layer => ({ file, scope: 'personal', root }));
  const lists = (layer: Layer, key: string): boolean => listAt(layer.root, [key]).includes(server.name);
  const rules = [user, ...ofProject]
    .filter((layer) => lists(layer, 'disabledMcpServers'))
    .map((layer) => switchedOff(layer, server, 'disabledMcpServers'));
  if (project === undefined) return rules;

  const teams = await serverLayers(
    foldersUpFrom(project).map((folder) => join(folder, '.mcp.json')),
    settings,
  );
  const rejecting = [...layers, ...ofProject].filter((layer) => lists(layer, 'disabledMcpjsonServers'));
  if (server.project === undefined) {
    const own = [...ofProject, ...(rejecting.length > 0 ? [] : teams)];
    return [...rules, ...ownServerRules(own, ['mcpServers'], server)];
  }
  const copy = projectSeenFrom({ client: 'claude-code', project }, server.project) ?? server.project;
  const [team] = (await serverLayers([join(copy, '.mcp.json')], settings)) as [Layer];
  const written = valueAt(team.root, ['mcpServers', server.name]);
  const isTeams = written !== undefined;
  if (server.isFromClient && !server.written && isOutdated(server.entry, written)) {
    const remedy = 'To take that over, run "toolbay connect claude-code --move --file .mcp.json" in the project.';
    const what = `${isTeams ? 'a changed' : 'no more'} "${server.name}"`;
    rules.push({ effect: 'deny', layer: team, what, remedy: isTeams ? remedy : undefined });
  }
  // The move itself switches the team's entry off in the personal file.
  const isOurs = (layer: Layer): boolean =>
    layer.file === localFile(server.project as string) &&
    (server.written ? isOutdated(server.entry, server.written) : server.isFromClient);
  const rejections = isTeams ? rejecting.filter((layer) => !isOurs(layer)) : [];
  // A folder's own servers are not those of the repositories below it.
  const isAbove =
    server.project === realFolder(settings.home) || repositoryOf(project) !== repositoryOf(server.project);
  if (server.isFromClient && !isTeams && isAbove && !folders.includes(server.project)) {
    rules.push(onlyInItsProject(user, server));
  }
  return [...rules, ...rejections.map((layer) => switchedOff(layer, server, 'disabledMcpjsonServers'))];
}

function projectSections(root: JsonObject): { project: string; section: string[] }[] {
  return entriesAt(root, 'projects').map(([project]) => ({ project, section: ['projects', project, 'mcpServers'] }));
}

export const claudeCode: Client = {
  names: ['claude-code'],
  title: 'Claude Code',
  userFile: stateFile,
  section: () => ['mcpServers'],
  projectSections,
  projectFiles: ['.mcp.json'],
  isDesktop: false,
  entry(launch, { variables, callMs, limitMs = Infinity }, { timeout }) {
    const env = { ...Object.fromEntries(variables.map((name) => [name, `\${${name}:-}`])), ...launch.env };
    return { type: 'stdio', ...commandKeys({ ...launch, env }), timeout: atLeast(callMs, timeout, limitMs) };
  },
  // The gateway needs this to wait for servers as long as Claude Code itself does.
  blockedVariables: () => ['CLAUDE_CODE_MCP_STARTUP_WAIT_MS'],
  async callLimitMs(settings) {
    const [user] = await settingsLayers(settings);
    return Number(valueAt(user?.root, ['env', 'MCP_TOOL_TIMEOUT']) ?? settings.env.MCP_TOOL_TIMEOUT) || undefined;
  },
  switchOff(plan, name, project) {
    plan.append(localFile(project), ['disabledMcpjsonServers'], name);
    return localFile(project);
  },
  isSwitchedOff: async (name, settings) =>
    listAt(await settings.root(localFile(settings.project as string)), ['disabledMcpjsonServers']).includes(name),
  projects: async (settings) => projectSections(await settings.root(stateFile(settings))).map(({ project }) => project),
  async rules(server, settings) {
    const layers = await settingsLayers(settings);
    const permissions = (effect: 'deny' | 'ask' | 'allow', read = readRule): Rule[] =>
      listRules(layers, server, { path: ['permissions', effect], effect, naming, read });
    const exclusive = { file: join(MANAGED_FOLDER, 'managed-mcp.json'), scope: 'managed', root: {} } as const;
    const obstacle = 'lets no entry of yours start';
    return [
      ...permissions('deny'),
      ...permissions('ask'),
      ...permissions('allow', readAllowRule),
      ...hookRules([...layers, ...(await pluginLayers(settings, layers))], server, HOOKS, settings),
      ...frontMatterRules(markdownFiles(settings), server, FRONT_MATTER, settings),
      ...policyRules(layers, server),
      ...(await serverRules(layers, server, settings)),
      ...(existsSync(exclusive.file)
        ? [{ effect: 'offer', layer: exclusive, what: 'a fixed list of servers', obstacle } as const]
        : []),
    ];
  },
  async risks(settings, entryName) {
    const whole = [`mcp__${entryName}`, `mcp__${entryName}__*`];
    const approvals = (await settingsLayers(settings)).flatMap(({ file, root }) =>
      blanketApprovalRisk(
        `A rule in ${file}`,
        listAt(root, ['permissions', 'allow']).some((rule) => whole.includes(rule)),
      ),
    );
    return [...approvals, commandLineRisk('--disallowedTools, --allowedTools')];
  },
};
