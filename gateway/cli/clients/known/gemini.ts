import { dirname, join } from 'node:path';
import { entriesAt, listAt, valueAt } from '../../../config/value-at.js';
import { atLeast, blanketApprovalRisk, type Client, commandKeys, commandLineRisk } from '../client.js';
import { type FrontMatterSyntax, frontMatterRules } from '../rules/front-matter.js';
import { type HookSyntax, hookRules } from '../rules/hooks.js';
import { listRules } from '../rules/lists.js';
import { exactNames, fromGlob, type NamePattern } from '../rules/name-pattern.js';
import type { ToolNaming } from '../rules/naming.js';
import type { MovedServer, Rule } from '../rules/rule.js';
import { editable, editableIn, inProject, type Layer, managed, onPlatform, type Settings } from '../rules/settings.js';
import { inheritedApprovalRules, onlyInItsProject, ownServerRules, switchedOff } from '../rules/whole-server.js';
import { Policies } from './gemini-policies.js';

const SYSTEM_FOLDER = onPlatform({
  darwin: '/Library/Application Support/GeminiCli',
  win32: 'C:\\ProgramData\\gemini-cli',
  other: '/etc/gemini-cli',
});
/** Variables that it keeps from servers, by their names or because their values may hold a password. */
const REDACTED =
  /TOKEN|SECRET|PASSW|KEY|AUTH|CRED|PRIVATE|CERT|CLIENT_ID|TENANT_ID|_SID$|UR[IL]$|CONNECTION_STRING|AWS_DEFAULT_REGION|GOOGLE_CLOUD_|FIREBASE_/i;
const SECRET_VALUE = /:\/\/[^\s:]+:[^\s@]{1,256}@|^(-----BEGIN|gh[pousr]_|github_pat_|AIzaSy|AKIA|eyJ|[sr]k_|xox)/;

const clean = (name: string): string => name.replace(/[^\w.:-]/g, '_');
const naming: ToolNaming = { start: (server) => `${clean(server).replace(/^(mcp_)?/, 'mcp_')}_`, clean };
const HOOKS: HookSyntax = { naming, events: /^(Before|After)Tool$/, hasLists: false };

const folderOf = ({ env, home }: Settings): string => join(env.GEMINI_CLI_HOME || home, '.gemini');
const userFile = (settings: Settings): string => join(folderOf(settings), 'settings.json');

/** A long name is cut in the middle, with `...` in its place. */
const readName = (name: string): NamePattern => fromGlob(name.replace('...', '*'));

const FRONT_MATTER: FrontMatterSyntax = {
  naming,
  read: readName,
  effectOf: (key) => (key === 'tools' ? 'offer' : undefined),
};

function layersOf(settings: Settings): Promise<Layer[]> {
  const { env } = settings;
  const system = env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || join(SYSTEM_FOLDER, 'settings.json');
  return settings.layers([
    editable(userFile(settings), 'user'),
    managed(system),
    managed(env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || join(dirname(system), 'system-defaults.json')),
    ...inProject(settings, '.gemini', 'settings.json'),
  ]);
}

const policiesOf = async (settings: Settings): Promise<Policies> =>
  Policies.read(settings, await layersOf(settings), folderOf(settings), SYSTEM_FOLDER);

/** The lists of tools. They take `*` only for a whole server, so such a rule is rewritten for each tool. */
function toolRules(layers: Layer[], server: MovedServer): Rule[] {
  const whole = `${naming.start(server.name)}*`;
  const list = (key: string, effect: Rule['effect']): Rule[] => {
    const read = (name: string): NamePattern => {
      if (effect === 'deny' || name === '*' || name === 'mcp_*') return readName(name);
      return exactNames(name === whole ? (server.tools ?? []).map((tool) => whole.slice(0, -1) + clean(tool)) : [name]);
    };
    const needsOwnRule = effect === 'ask' || (effect !== 'deny' && !server.tools);
    const untilListed = effect !== 'ask' && { needsTools: true, rewrite() {} };
    const forWhole = layers
      .filter(({ root }) => needsOwnRule && listAt(root, ['tools', key]).includes(whole))
      .map((layer): Rule => ({ effect, layer, what: `${whole} in tools.${key}`, ...untilListed }));
    return [...forWhole, ...listRules(layers, server, { path: ['tools', key], effect, naming, read })];
  };
  // An excluded name with no server in it is that tool of any server.
  const bare = layers.flatMap((layer): Rule[] => {
    const tools = listAt(layer.root, ['tools', 'exclude']).filter((name) => !/^mcp_|[*(]/.test(name));
    return tools.length > 0 ? [{ effect: 'deny', tools, layer, what: 'this tool in tools.exclude' }] : [];
  });
  return [
    ...list('exclude', 'deny'),
    ...list('confirmationRequired', 'ask'),
    ...list('allowed', 'allow'),
    ...list('core', 'offer'),
    ...bare,
  ];
}

async function serverRules(layers: Layer[], server: MovedServer, settings: Settings): Promise<Rule[]> {
  const name = server.name.toLowerCase().trim();
  const { entryName } = server.gateway;
  const lists = ({ root }: Layer, key: string, wanted: string): boolean =>
    listAt(root, ['mcp', key]).some((item) => item.toLowerCase().trim() === wanted);
  const switches = await settings.layers([editable(join(folderOf(settings), 'mcp-server-enablement.json'), 'user')]);
  const teams = layers.filter(({ scope }) => scope === 'team');
  const rules = [
    ...switches
      .filter(({ root }) => valueAt(root, [name, 'enabled']) === false)
      .map((layer) => switchedOff(layer, server, '/mcp disable')),
    ...layers
      .filter((layer) => lists(layer, 'excluded', name))
      .map((layer) => switchedOff(layer, server, 'mcp.excluded')),
    ...ownServerRules(teams, ['mcpServers'], server),
  ];
  for (const layer of layers.filter(({ root }) => listAt(root, ['mcp', 'allowed']).length > 0)) {
    if (!lists(layer, 'allowed', name)) rules.push(switchedOff(layer, server, 'mcp.allowed'));
    else if (!lists(layer, 'allowed', entryName.toLowerCase())) {
      // That approves all of the gateway's tools, but a window is refused the servers that the list lacks.
      const rewrite: Rule['rewrite'] = (plan) => plan.append(layer.file, ['mcp', 'allowed'], entryName);
      rules.push({ effect: 'offer', layer, what: 'mcp.allowed', rewrite });
    }
  }
  // It reads a project's settings only in that very folder, so below it the project's rules would be missing.
  const isElsewhere = server.project && settings.project && server.project !== settings.project;
  if (server.isFromClient && isElsewhere) rules.push(onlyInItsProject(layers[0] as Layer, server));
  return rules;
}

function agentRules(server: MovedServer, settings: Settings): Rule[] {
  const ofProject = settings.project === undefined ? folderOf(settings) : join(settings.project, '.gemini');
  const files = [
    ...editableIn(join(folderOf(settings), 'agents'), '.md', 'user'),
    ...(ofProject === folderOf(settings) ? [] : editableIn(join(ofProject, 'agents'), '.md', 'team')),
  ];
  return frontMatterRules(files, server, FRONT_MATTER, settings).map((rule) =>
    rule.tools?.includes('*') ? { ...rule, rewrite: undefined, obstacle: 'cannot name a part of the gateway' } : rule,
  );
}

export const gemini: Client = {
  names: ['gemini', 'gemini-cli'],
  title: 'Gemini CLI',
  userFile,
  section: () => ['mcpServers'],
  projectFiles: ['.gemini/settings.json'],
  isDesktop: false,
  entry(launch, { variables, callMs }, { timeout }) {
    const env = { ...Object.fromEntries(variables.map((name) => [name, `$${name}`])), ...launch.env };
    return { ...commandKeys({ ...launch, env }), timeout: atLeast(callMs, timeout, 600_000) };
  },
  blockedVariables: (variables, { env }) =>
    variables.filter((name) => REDACTED.test(name) || SECRET_VALUE.test(env[name] ?? '')),
  clientOnlyKeys: ['authProviderType', 'targetAudience', 'targetServiceAccount'],
  handledKeys: ['trust'],
  async needsOwnName(name, written, isShared, settings) {
    const isTrusted = (await policiesOf(settings)).hasTrust(name);
    return written.trust === true ? isShared && !isTrusted : isTrusted;
  },
  projects: async (settings) => [
    ...Object.keys(await settings.root(join(folderOf(settings), 'trustedFolders.json'))),
    ...entriesAt(await settings.root(join(folderOf(settings), 'projects.json')), 'projects').map(([folder]) => folder),
  ],
  async rules(server, settings) {
    const layers = await layersOf(settings);
    const policies = await policiesOf(settings);
    return [
      ...policies.rulesFor(server),
      ...inheritedApprovalRules(layers[0] as Layer, server, policies.hasTrust(server.name)),
      ...toolRules(layers, server),
      ...(await serverRules(layers, server, settings)),
      ...hookRules(layers, server, HOOKS, settings),
      ...agentRules(server, settings),
    ];
  },
  async risks(settings, entryName) {
    const trust = valueAt(await settings.root(userFile(settings)), ['mcpServers', entryName, 'trust']);
    const approval = blanketApprovalRisk(`"trust" on "${entryName}"`, trust === true);
    return [...approval, commandLineRisk('--policy, --allowed-tools, --allowed-mcp-server-names')];
  },
};
