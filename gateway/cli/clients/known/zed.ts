import { join } from 'node:path';
import { entriesAt, valueAt } from '../../../config/value-at.js';
import { atLeast, type Client, commandKeys } from '../client.js';
import { isSameValue } from '../plan/changes.js';
import { exposedName } from '../rules/naming.js';
import type { MovedServer, Rule } from '../rules/rule.js';
import { editable, inProject, type Layer, type Settings } from '../rules/settings.js';
import { ownServerRules } from '../rules/whole-server.js';
import { applicationFolder, xdgConfigFolder } from './application-folder.js';

const PERMISSIONS = ['agent', 'tool_permissions', 'tools'];
const EFFECTS: Record<string, Rule['effect']> = { allow: 'allow', confirm: 'ask', deny: 'deny' };

function userFile(settings: Settings): string {
  const folder =
    process.platform === 'win32' ? join(applicationFolder(settings), 'Zed') : join(xdgConfigFolder(settings), 'zed');
  return join(folder, 'settings.json');
}

/** A rule that is a key for one tool, and is rewritten as the same value under another key. */
function keyRule(layer: Layer, rule: Omit<Rule, 'layer'>, newPath: string[], value: unknown): Rule[] {
  if (isSameValue(valueAt(layer.root, newPath), value)) return [];
  return [{ ...rule, layer, rewrite: (plan) => plan.set(layer.file, newPath, value) }];
}

function permissionRules(layer: Layer, server: MovedServer): Rule[] {
  const start = `mcp:${server.name}:`;
  return entriesAt(layer.root, ...PERMISSIONS).flatMap(([key, value]): Rule[] => {
    const effect = EFFECTS[String(valueAt(value, ['default']))];
    if (!key.startsWith(start) || !effect) return [];
    const tool = key.slice(start.length);
    const rule = { effect, tools: [tool], what: `the permission for ${key}` };
    if (effect === 'deny') return [{ ...rule, layer, isFinal: true }];
    const newKey = `mcp:${server.gateway.entryName}:${exposedName(server, tool)}`;
    return keyRule(layer, rule, [...PERMISSIONS, newKey], value);
  });
}

function profileRules(layer: Layer, server: MovedServer): Rule[] {
  return entriesAt(layer.root, 'agent', 'profiles').flatMap(([profile, written]) =>
    entriesAt(written, 'context_servers', server.name, 'tools').flatMap(([tool, isOn]) => {
      const what = `${tool} in the profile "${profile}"`;
      const rule: Omit<Rule, 'layer'> = { effect: isOn ? 'offer' : 'guard', tools: [tool], what };
      const path = ['agent', 'profiles', profile, 'context_servers', server.gateway.entryName, 'tools'];
      return keyRule(layer, rule, [...path, exposedName(server, tool)], isOn);
    }),
  );
}

export const zed: Client = {
  names: ['zed'],
  title: 'Zed',
  userFile,
  section: () => ['context_servers'],
  projectFiles: ['.zed/settings.json'],
  isDesktop: true,
  entry: (launch, { callMs, limitMs = 60_000 }, { timeout }) => ({
    ...commandKeys(launch),
    timeout: atLeast(Math.ceil(callMs / 1000), timeout, limitMs / 1000),
  }),
  callLimitMs: async (settings) =>
    Number((await settings.root(userFile(settings))).context_server_timeout) * 1000 || undefined,
  clientOnlyKeys: ['remote'],
  async rules(server, settings) {
    const files = [editable(userFile(settings), 'user'), ...inProject(settings, '.zed', 'settings.json')];
    const [user, ...others] = (await settings.layers(files)) as [Layer, ...Layer[]];
    return [
      ...permissionRules(user, server),
      ...profileRules(user, server),
      ...ownServerRules(others, ['context_servers'], server),
    ];
  },
};
