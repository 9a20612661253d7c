import type { JsonObject } from '../../../../core/json.js';
import { objectAt, valueAt } from '../../value-at.js';
import { inSeconds, literal, type Product, type ToolSwitch } from './product.js';

/** The agent's default profile says which tools it has, and a permission of `deny` refuses one of those. */
function toolSwitches(root: JsonObject, id: string): ToolSwitch[] {
  const agent = objectAt(root, ['agent' in root ? 'agent' : 'assistant']);
  const name = typeof agent.default_profile === 'string' ? agent.default_profile : 'write';
  const profile = objectAt(agent, ['profiles', name]);
  // Of the profiles that come with Zed, only "write" has all servers on.
  const allAreOn = (profile.enable_all_context_servers ?? name === 'write') === true;
  const chosen = objectAt(profile, ['context_servers', id, 'tools']);
  const permissions = objectAt(agent, ['tool_permissions']);
  const prefix = `mcp:${id}:`;
  const permitted = Object.keys(objectAt(permissions, ['tools'])).filter((key) => key.startsWith(prefix));
  const named = new Set([...Object.keys(chosen), ...permitted.map((key) => key.slice(prefix.length))]);
  const isDenied = (tool: string): boolean =>
    (valueAt(permissions, ['tools', prefix + tool, 'default']) ?? permissions.default) === 'deny';
  return [
    ['*', allAreOn && permissions.default !== 'deny'],
    ...[...named].map((tool): ToolSwitch => [tool, (valueAt(chosen, [tool]) ?? allAreOn) === true && !isDenied(tool)]),
  ];
}

export const zed: Product = {
  name: 'zed',
  title: 'Zed',
  paths: /\/\.?zed\/settings\.jsonc?$/,
  hasDistinctiveKeys: (root) => 'context_servers' in root,
  hasSettings: true,
  sections: () => [['context_servers'], ['mcpServers']],
  timeoutMs: inSeconds,
  whyLeftOut: ({ command, url }) => (command || url ? undefined : 'only an extension of Zed can start'),
  adapt: (written, root) => ({ ...written, timeout: written.timeout ?? root.context_server_timeout }),
  placeholders: literal,
  toolSwitches,
};
