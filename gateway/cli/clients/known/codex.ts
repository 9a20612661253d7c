import { join } from 'node:path';
import { isJsonObject, type JsonObject } from '../../../../core/json.js';
import { entriesAt, listAt, valueAt } from '../../../config/value-at.js';
import { atLeast, blanketApprovalRisk, type Client, commandKeys, commandLineRisk } from '../client.js';
import type { Plan } from '../plan/plan.js';
import { type HookSyntax, hookRules } from '../rules/hooks.js';
import { exposedName } from '../rules/naming.js';
import { fixedGuard, type MovedServer, type Rule } from '../rules/rule.js';
import { editable, foldersInRepository, type Layer, managed, type Settings } from '../rules/settings.js';
import { inheritedApprovalRules, mergedServerRules, switchedOff } from '../rules/whole-server.js';

const SECTION = ['mcp_servers'];
const DEFAULT_MODE = 'default_tools_approval_mode';
/** From the laxest to the strictest. */
const MODES = ['approve', 'auto', 'writes', 'prompt'];
/** What it passes to every server. */
const PASSED = /^(HOME|LOGNAME|PATH|PATHEXT|SHELL|USER|USERNAME|USERPROFILE|LANG|LC_ALL|TERM|TMPDIR|TEMP|TMP|TZ)$/;
/** The keys of a project's entry that only restrict the user's server of that name. */
const RESTRICTIONS = ['enabled', 'disabled_tools', DEFAULT_MODE, 'tools', 'required'];

const clean = (name: string): string => name.replace(/\W/g, '_');
const HOOKS: HookSyntax = {
  naming: { start: (server) => `mcp__${clean(server)}__`, clean },
  events: /ToolUse|^Permission/,
  hasLists: true,
};

const folderOf = ({ env, home }: Settings): string => env.CODEX_HOME || join(home, '.codex');
const userFile = (settings: Settings): string => join(folderOf(settings), 'config.toml');
const strictness = (mode: unknown): number => MODES.indexOf(String(mode ?? 'auto'));

function projectLayers(settings: Settings, name: string): Promise<Layer[]> {
  const folders = settings.project === undefined ? [] : foldersInRepository(settings.project);
  const files = folders.map((folder) => join(folder, '.codex')).filter((folder) => folder !== folderOf(settings));
  return settings.layers(files.map((folder) => ({ file: join(folder, name), scope: 'team' })));
}

/** A project's entry with no command or address of its own, which is merged over the user's. */
function overlayOf({ root }: Layer, name: string): JsonObject | undefined {
  const entry = valueAt(root, [...SECTION, name]);
  return isJsonObject(entry) && entry.command === undefined && entry.url === undefined ? entry : undefined;
}

function overlayRules(layer: Layer, server: MovedServer, overlay: JsonObject): Rule[] {
  const what = `settings for "${server.name}"`;
  const asks = (mode: unknown): boolean => mode !== undefined && mode !== 'approve';
  const asked = entriesAt(overlay, 'tools').flatMap(([tool, entry]) =>
    asks(valueAt(entry, ['approval_mode'])) ? tool : [],
  );
  const denied = listAt(overlay, ['disabled_tools']);
  const rules: Rule[] = [];
  if (overlay.enabled === false) return [switchedOff(layer, server, 'enabled = false')];
  if (denied.length > 0) rules.push({ effect: 'deny', tools: denied, layer, what });
  if (asks(overlay[DEFAULT_MODE])) rules.push({ effect: 'ask', layer, what });
  else if (asked.length > 0) rules.push({ effect: 'ask', tools: asked, layer, what });
  if (overlay.enabled === true || Object.keys(overlay).some((key) => !RESTRICTIONS.includes(key))) {
    rules.push({ effect: 'guard', layer, what, obstacle: 'change it for one project' });
  }
  return rules;
}

/** Whether any of the gateway's tools that start with this name runs unasked. */
function isApproved(root: JsonObject, name: string): boolean {
  return entriesAt(root, ...SECTION)
    .flatMap(([, entry]) => entriesAt(entry, 'tools'))
    .some(([tool, entry]) => tool.startsWith(`${name}__`) && valueAt(entry, ['approval_mode']) === 'approve');
}

/**
 * The gateway's entry has one default for all its tools. That is the strictest of the servers' own, and the others'
 * tools are named one by one, so that a tool which appears later is never approved unasked.
 */
function approvalRules(user: Layer, server: MovedServer): Rule[] {
  const { written, gateway } = server;
  if (!written) return inheritedApprovalRules(user, server, isApproved(user.root, server.name));
  const path = [...SECTION, gateway.entryName];
  const own = written[DEFAULT_MODE] ?? 'auto';
  const single = new Map(entriesAt(written, 'tools').map(([tool, entry]) => [tool, valueAt(entry, ['approval_mode'])]));
  const modes = entriesAt(user.root, ...SECTION).map(([, entry]) => strictness(valueAt(entry, [DEFAULT_MODE])));
  const isLaxer = strictness(own) < Math.max(strictness('auto'), ...modes);
  if (own === 'auto' && !isLaxer && single.size === 0) return [];
  const rewrite = (plan: Plan): void => {
    const usual = valueAt(plan.root(user.file), [...path, DEFAULT_MODE]);
    if (strictness(own) > strictness(usual) && own !== 'auto') plan.set(user.file, [...path, DEFAULT_MODE], own);
    for (const tool of new Set([...single.keys(), ...(isLaxer ? (server.tools ?? []) : [])])) {
      const modePath = [...path, 'tools', exposedName(server, tool), 'approval_mode'];
      const mode = single.get(tool) ?? own;
      // A name that other servers have too is never made laxer.
      const isShared = server.entry.alias !== undefined;
      if (isShared && strictness(mode) <= strictness(valueAt(plan.root(user.file), modePath) ?? usual)) continue;
      plan.set(user.file, modePath, mode);
    }
  };
  const asks = [own, ...single.values()].some((mode) => strictness(mode) > strictness('auto'));
  const what = `the approval modes of "${server.name}"`;
  return [{ effect: asks ? 'guard' : 'allow', layer: user, what, needsTools: isLaxer, rewrite }];
}

export const codex: Client = {
  names: ['codex'],
  title: 'Codex',
  userFile,
  section: () => SECTION,
  projectFiles: ['.codex/config.toml'],
  isDesktop: false,
  entry(launch, { variables, callMs, waitMs }, existing) {
    const passed = [existing.env_vars ?? []].flat();
    passed.push(...variables.filter((name) => !passed.includes(name)));
    return {
      ...commandKeys(launch),
      env_vars: passed.length > 0 ? passed : undefined,
      // It lists once, and would otherwise go ahead without the gateway.
      required: true,
      startup_timeout_sec: atLeast(Math.ceil(waitMs / 1000) + 10, existing.startup_timeout_sec, 0),
      tool_timeout_sec: atLeast(Math.ceil(callMs / 1000), existing.tool_timeout_sec, 60),
    };
  },
  startupMs: (written) => Number(written.startup_timeout_sec) * 1000 || Number(written.startup_timeout_ms) || undefined,
  blockedVariables: (variables, { env }) => [
    ...variables.filter((name) => !PASSED.test(name)),
    ...(env.CODEX_HOME ? ['CODEX_HOME'] : []),
  ],
  clientOnlyKeys: ['http_headers_helper', 'experimental_environment', 'environment_id', 'oauth_resource', 'scopes'],
  handledKeys: [DEFAULT_MODE, 'tools', 'required', 'startup_timeout_sec', 'startup_timeout_ms'],
  async disabledStub(name, projects) {
    // Codex refuses to start where a project's entry has nothing to be merged over.
    for (const settings of projects) {
      if ((await projectLayers(settings, 'config.toml')).some((layer) => overlayOf(layer, name)))
        return { enabled: false };
    }
    return undefined;
  },
  async needsOwnName(name, written, isShared, settings) {
    if (isApproved(await settings.root(userFile(settings)), name)) return written[DEFAULT_MODE] !== 'approve';
    return isShared && (DEFAULT_MODE in written || 'tools' in written);
  },
  projects: async (settings) =>
    entriesAt(await settings.root(userFile(settings)), 'projects').map(([folder]) => folder),
  async rules(server, settings) {
    const [user, ...others] = (await settings.layers([
      editable(userFile(settings), 'user'),
      editable(join(folderOf(settings), 'hooks.json'), 'user'),
      ...['config.toml', 'managed_config.toml', 'requirements.toml'].map((name) => managed(join('/etc/codex', name))),
    ])) as [Layer, ...Layer[]];
    const projects = await projectLayers(settings, 'config.toml');
    const limiting = others.filter(({ file, root }) => file.endsWith('requirements.toml') && root.mcp_servers);
    // Codex runs a hook only as the user has reviewed it, so one that was rewritten would stop.
    const hooks = [user, ...others, ...projects, ...(await projectLayers(settings, 'hooks.json'))].map((layer) => ({
      ...layer,
      rewriteFile: undefined,
    }));
    return [
      ...approvalRules(user, server),
      ...[...projects, ...others].flatMap((layer) => {
        if (limiting.includes(layer)) return [];
        const overlay = overlayOf(layer, server.name);
        if (overlay) return overlayRules(layer, server, overlay);
        return layer.scope === 'team' ? mergedServerRules([layer], SECTION, server) : [];
      }),
      ...limiting.map((layer): Rule => {
        const isUncertain = valueAt(layer.root, [...SECTION, server.name]) !== undefined;
        return fixedGuard(layer, 'a list of allowed servers', "would see only the gateway's entry", isUncertain);
      }),
      ...hookRules(hooks, server, HOOKS, settings),
    ];
  },
  async risks(settings, entryName) {
    const mode = valueAt(await settings.root(userFile(settings)), [...SECTION, entryName, DEFAULT_MODE]);
    const approval = blanketApprovalRisk(`${DEFAULT_MODE} of "${entryName}"`, mode === 'approve');
    return [...approval, commandLineRisk('-c mcp_servers.…')];
  },
};
