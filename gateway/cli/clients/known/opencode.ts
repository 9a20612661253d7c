import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isJsonObject } from '../../../../core/json.js';
import { legalName } from '../../../../core/names.js';
import { foldersUpFrom } from '../../../config/project-folders.js';
import { entriesAt, valueAt } from '../../../config/value-at.js';
import { atLeast, blanketApprovalRisk, type Client } from '../client.js';
import { type FrontMatterSyntax, frontMatterRules } from '../rules/front-matter.js';
import { MAY_READ_NAMES } from '../rules/hooks.js';
import { fromGlob, toGlob } from '../rules/name-pattern.js';
import { renamePattern, type ToolNaming } from '../rules/naming.js';
import { fixedGuard, type MovedServer, type Rule } from '../rules/rule.js';
import {
  editable,
  editableIn,
  filesIn,
  foldersInRepository,
  type Layer,
  managed,
  onPlatform,
  type Settings,
} from '../rules/settings.js';
import { mergedServerRules, switchedOff } from '../rules/whole-server.js';
import { xdgConfigFolder } from './application-folder.js';

const NAMES = ['opencode.json', 'opencode.jsonc'];
/** Its own tools and permissions whose names could pass for a server's. */
const BUILT_IN = ['external_directory', 'doom_loop', 'apply_patch', 'plan_enter', 'plan_exit'];
const MANAGED_FOLDER = onPlatform({
  darwin: '/Library/Application Support/opencode',
  win32: 'C:\\ProgramData\\opencode',
  other: '/etc/opencode',
});

const naming: ToolNaming = { start: (server) => `${legalName(server)}_`, clean: legalName };
const userFolder = (settings: Settings): string => join(xdgConfigFolder(settings), 'opencode');
const userFiles = (settings: Settings): string[] =>
  ['config.json', ...NAMES].map((name) => join(userFolder(settings), name));

/** It merges all of these, so the one that has servers is preferred, and then the one that counts most. */
function userFile(settings: Settings): string {
  if (settings.env.OPENCODE_CONFIG) return settings.env.OPENCODE_CONFIG;
  const present = userFiles(settings).filter((file) => existsSync(file));
  const withServers = present.findLast((file) => /"mcp"\s*:/.test(settings.text(file) ?? ''));
  return withServers ?? present.at(-1) ?? join(userFolder(settings), 'opencode.json');
}

function projectFolders({ project }: Settings): string[] {
  return project === undefined ? [] : foldersInRepository(project, foldersUpFrom(project));
}

/** The folders that hold agents and plugins. */
function foldersOf(settings: Settings): { folder: string; scope: Layer['scope'] }[] {
  const users = [userFolder(settings), join(settings.home, '.opencode'), settings.env.OPENCODE_CONFIG_DIR || []].flat();
  const teams = projectFolders(settings)
    .map((folder) => join(folder, '.opencode'))
    .filter((folder) => !users.includes(folder));
  return [
    ...users.map((folder) => ({ folder, scope: 'user' }) as const),
    ...teams.map((folder) => ({ folder, scope: 'team' }) as const),
  ];
}

async function layersOf(settings: Settings): Promise<Layer[]> {
  const { OPENCODE_CONFIG: named, OPENCODE_CONFIG_CONTENT: content, OPENCODE_PERMISSION: permission } = settings.env;
  const layers = await settings.layers([
    ...[...userFiles(settings), ...(named ? [named] : [])].map((file) => editable(file, 'user')),
    ...projectFolders(settings).flatMap((folder) => NAMES.map((name) => editable(join(folder, name), 'team'))),
    ...foldersOf(settings).flatMap(({ folder, scope }) => NAMES.map((name) => editable(join(folder, name), scope))),
    ...NAMES.map((name) => managed(join(MANAGED_FOLDER, name))),
  ]);
  if (content) layers.push(settings.inVariable('OPENCODE_CONFIG_CONTENT', content));
  if (permission) layers.push(settings.inVariable('OPENCODE_PERMISSION', `{"permission":${permission}}`));
  return layers;
}

/** A value is an action, a switch, or actions by argument, of which only that for `*` applies to a server's tool. */
function effectOf(value: unknown): 'allow' | 'ask' | 'deny' | undefined {
  const action = isJsonObject(value) ? value['*'] : value;
  if (action === 'ask') return 'ask';
  return /^(allow|true)$/.test(String(action)) ? 'allow' : /^(deny|false)$/.test(String(action)) ? 'deny' : undefined;
}

/** The last key that matches wins, so each rewritten rule goes straight after the original. */
function mapRules(layer: Layer, path: string[], server: MovedServer): Rule[] {
  const keys = entriesAt(layer.root, ...path).filter(([key]) => !BUILT_IN.includes(key));
  return keys.flatMap(([key, value], index): Rule[] => {
    const effect = effectOf(value);
    const others = keys.slice(index + 1).flatMap(([other, its]) => (effectOf(its) === effect ? fromGlob(other) : []));
    const renamed = effect && renamePattern(fromGlob(key), { server, naming, others, allows: effect === 'allow' });
    if (!effect || !renamed?.missing.length) return [];
    const { tools, missing, needsTools } = renamed;
    const rewrite: Rule['rewrite'] = (plan) => {
      for (const steps of missing) plan.insertAfter(layer.file, [...path, key], toGlob(steps), value);
    };
    const what = `"${key}" in ${path.join('.')}`;
    return [{ effect, tools, layer, what, needsTools, rewrite, isFinal: path.length === 1 }];
  });
}

function permissionRules(layers: Layer[], server: MovedServer): Rule[] {
  return layers.flatMap((layer) => {
    const agents = ['agent', 'mode'].flatMap((kind) => entriesAt(layer.root, kind).map(([name]) => [kind, name]));
    return [[], ...agents].flatMap((above) =>
      ['tools', 'permission'].flatMap((key) => mapRules(layer, [...above, key], server)),
    );
  });
}

function serverRules(layers: Layer[], server: MovedServer): Rule[] {
  const entryIn = ({ root }: Layer): unknown => valueAt(root, ['mcp', server.name]);
  const isWhole = (layer: Layer): boolean => valueAt(entryIn(layer), ['type']) !== undefined;
  const switches = layers.filter((layer) => !isWhole(layer) && valueAt(entryIn(layer), ['enabled']) !== undefined);
  const last = switches.at(-1);
  const teams = layers.filter((layer) => layer.scope === 'team' && isWhole(layer));
  const rules = mergedServerRules(teams, ['mcp'], server);
  if (last && valueAt(entryIn(last), ['enabled']) === false) rules.push(switchedOff(last, server, '"enabled": false'));
  return rules;
}

function pluginRules(server: MovedServer, settings: Settings): Rule[] {
  return foldersOf(settings).flatMap(({ folder, scope }) =>
    ['plugin', 'plugins']
      .flatMap((name) => filesIn(join(folder, name), ['.js', '.ts']))
      .flatMap((file): Rule[] => {
        const text = settings.text(file) ?? '';
        if (!/tool\.execute|permission\.ask/.test(text)) return [];
        const isUncertain = !text.includes(naming.start(server.name));
        return [fixedGuard({ file, scope, root: {} }, 'a plugin', MAY_READ_NAMES, isUncertain)];
      }),
  );
}

const FRONT_MATTER: FrontMatterSyntax = {
  naming,
  read: (word) => (BUILT_IN.includes(word) ? [] : fromGlob(word)),
  effectOf(key, value) {
    if (!/^(tools|permission)$/.test(key) || value === undefined) return undefined;
    return effectOf(value) === 'allow' ? 'offer' : 'guard';
  },
};

export const opencode: Client = {
  names: ['opencode'],
  title: 'opencode',
  userFile,
  section: () => ['mcp'],
  projectFiles: [...NAMES, ...NAMES.map((name) => `.opencode/${name}`)],
  isDesktop: false,
  entry: ({ command, args, env }, { callMs, limitMs = 60_000 }, { timeout }) => ({
    type: 'local',
    command: [command, ...args],
    environment: Object.keys(env).length > 0 ? env : undefined,
    timeout: atLeast(callMs, timeout, limitMs),
  }),
  callLimitMs: async (settings) =>
    Number(valueAt(await settings.root(userFile(settings)), ['experimental', 'mcp_timeout'])) || undefined,
  // It is usual to keep a server off, and to switch it on in the projects that need it.
  disabledStub: async (_name, _projects, written) => (written?.enabled === false ? { enabled: false } : undefined),
  async rules(server, settings) {
    const layers = await layersOf(settings);
    const agents = foldersOf(settings).flatMap(({ folder, scope }) =>
      ['agent', 'agents', 'mode', 'modes'].flatMap((name) => editableIn(join(folder, name), '.md', scope, 3)),
    );
    const rules = [...permissionRules(layers, server), ...frontMatterRules(agents, server, FRONT_MATTER, settings)];
    // A later key, an agent or a project may lift a deny, and then only opencode itself can tell when it holds.
    const hasExceptions = rules.some(({ effect }) => effect !== 'deny' && effect !== 'guard');
    return [
      ...rules.map((rule) => ({ ...rule, isFinal: rule.isFinal && !hasExceptions })),
      ...serverRules(layers, server),
      ...pluginRules(server, settings),
    ];
  },
  async risks(settings, entryName) {
    const isForEntry = ([key, value]: [string, unknown]): boolean =>
      [`${entryName}*`, `${entryName}_*`].includes(key) && effectOf(value) === 'allow';
    return (await layersOf(settings)).flatMap(({ file, root }) => {
      const plugins = {
        text: `The plugins that ${file} names may go by tools' names, which a move changes.`,
        applies: true,
      };
      const keys = ['tools', 'permission'].flatMap((key) => entriesAt(root, key));
      return [
        ...([root.plugin ?? []].flat().length > 0 ? [plugins] : []),
        ...blanketApprovalRisk(`A rule in ${file}`, keys.some(isForEntry)),
      ];
    });
  },
};
