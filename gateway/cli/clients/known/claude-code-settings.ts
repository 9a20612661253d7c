// Where Claude Code keeps its settings.
import { join } from 'node:path';
import { mainCheckoutOf, repositoryOf } from '../../../config/project-folders.js';
import { entriesAt, valueAt } from '../../../config/value-at.js';
import { frontMatterOf } from '../rules/front-matter.js';
import {
  editable,
  filesIn,
  foldersInRepository,
  type Layer,
  type LayerFile,
  managed,
  onPlatform,
  type Settings,
} from '../rules/settings.js';

export const MANAGED_FOLDER = onPlatform({
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
  other: '/etc/claude-code',
});

const userFolder = ({ env, home }: Settings): string => env.CLAUDE_CONFIG_DIR || join(home, '.claude');

export const stateFile = ({ env, home }: Settings): string => join(env.CLAUDE_CONFIG_DIR || home, '.claude.json');

export const localFile = (project: string): string => join(project, '.claude', 'settings.local.json');

/** A window's folder, the root of its repository, and in a worktree that of the main checkout. */
export function projectFolders(settings: Settings): string[] {
  const { project } = settings;
  if (project === undefined) return [];
  const root = repositoryOf(project) ?? project;
  return [...new Set([project, root, mainCheckoutOf(root)])];
}

export function settingsLayers(settings: Settings): Promise<Layer[]> {
  const { project } = settings;
  return settings.layers([
    editable(join(userFolder(settings), 'settings.json'), 'user'),
    managed(join(MANAGED_FOLDER, 'managed-settings.json')),
    ...filesIn(join(MANAGED_FOLDER, 'managed-settings.d'), ['.json']).map(managed),
    // What an organisation sets on the web is kept here.
    managed(join(userFolder(settings), 'remote-settings.json')),
    ...(project === undefined
      ? []
      : [{ file: join(project, '.claude', 'settings.json'), scope: 'team', rewriteFile: localFile(project) } as const]),
    ...projectFolders(settings).map((folder) => editable(localFile(folder), 'personal')),
  ]);
}

/** The hooks of the plugins that are switched on. */
export async function pluginLayers(settings: Settings, layers: Layer[]): Promise<Layer[]> {
  const isOn = (plugin: string): boolean => layers.some(({ root }) => valueAt(root, ['enabledPlugins', plugin]));
  const installed = await settings.root(join(userFolder(settings), 'plugins', 'installed_plugins.json'));
  const folders = entriesAt(installed, 'plugins')
    .flatMap(([plugin, copies]) => (isOn(plugin) ? copies : []))
    .map((copy) => valueAt(copy, ['installPath']))
    .filter((folder) => typeof folder === 'string');
  return settings.layers(
    folders
      .flatMap((folder) => [join(folder, 'hooks', 'hooks.json'), join(folder, '.claude-plugin', 'plugin.json')])
      .map(managed),
  );
}

/** The subagents, commands and skills that may name a server. A team's are left as they are. */
export function markdownFiles(settings: Settings): LayerFile[] {
  const inFolder = (folder: string): string[] =>
    settings.once(`markdown in ${folder}`, () =>
      [
        ...['agents', 'commands'].flatMap((kind) => filesIn(join(folder, kind), ['.md'], 3)),
        ...filesIn(join(folder, 'skills'), ['.md'], 1).filter((file) => file.endsWith('SKILL.md')),
      ].filter((file) => /mcp|\*/i.test(frontMatterOf(settings.text(file) ?? ''))),
    );
  const folders = settings.project === undefined ? [] : foldersInRepository(settings.project);
  const teams = folders.map((folder) => join(folder, '.claude')).filter((folder) => folder !== userFolder(settings));
  return [
    ...inFolder(userFolder(settings)).map((file) => editable(file, 'user')),
    ...teams.flatMap(inFolder).map((file) => ({ file, scope: 'team' }) as const),
  ];
}
