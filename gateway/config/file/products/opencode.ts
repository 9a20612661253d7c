import { dirname, resolve } from 'node:path';
import { isJsonObject, type JsonObject } from '../../../../core/json.js';
import { objectAt, valueAt } from '../../value-at.js';
import { isServerLike } from '../sections.js';
import { inMilliseconds, literal, type Product, type ToolSwitch } from './product.js';

const PLACEHOLDER = /\$?\{(env|file):([^{}]+)\}|\$\{/g;

/** What the rest of a name must fit, for the whole to fit a pattern in which `*` is any text and `?` one character. */
export function patternsAfter(prefix: string, pattern: string): string[] {
  // A `*` may also stand for nothing, so what follows it is next as well.
  const withSkips = (rest: string): string[] => (rest.startsWith('*') ? [rest, ...withSkips(rest.slice(1))] : [rest]);
  let rests = [pattern.replace(/\*+/g, '*')];
  for (const character of prefix) {
    const next = rests.flatMap(withSkips).flatMap((rest) => {
      if (rest.startsWith('*')) return [rest];
      return rest.startsWith('?') || rest.startsWith(character) ? [rest.slice(1)] : [];
    });
    rests = [...new Set(next)];
  }
  return rests.includes('*') ? ['*'] : rests.filter((rest) => rest !== '');
}

/** Its rules are about whole names, `server_tool`. `tools` is the older form, over which `permission` is laid. */
function toolSwitches(root: JsonObject, id: string): ToolSwitch[] {
  const permission = typeof root.permission === 'string' ? { '*': root.permission } : objectAt(root, ['permission']);
  return Object.entries({ ...objectAt(root, ['tools']), ...permission }).flatMap(([pattern, rule]) => {
    const action = isJsonObject(rule) ? rule['*'] : rule;
    if (action === undefined) return [];
    const isOn = action !== false && action !== 'deny';
    // Our patterns have no `?`, so it may only ever hide more.
    return patternsAfter(`${id.replace(/[^\w-]/g, '_')}_`, pattern)
      .filter((rest) => !(isOn && rest.includes('?')))
      .map((rest): ToolSwitch => [rest.replaceAll('?', '*'), isOn]);
  });
}

export const opencode: Product = {
  name: 'opencode',
  title: 'opencode',
  paths: /\/(\.?opencode\.jsonc?|\.?opencode\/config\.json)$/,
  hasDistinctiveKeys: (root) =>
    (typeof root.$schema === 'string' && root.$schema.includes('opencode.ai')) ||
    Object.values(objectAt(root, ['mcp'])).some(isServerLike),
  hasSettings: true,
  sections(root) {
    // Its newer form has the servers one level down, and the first opencode had the usual key.
    const isNested =
      isJsonObject(valueAt(root, ['mcp', 'servers'])) && !isServerLike(valueAt(root, ['mcp', 'servers']));
    return [['mcp'], ...(isNested ? [['mcp', 'servers']] : []), ['mcpServers']];
  },
  synonyms: { env: 'environment' },
  timeoutMs: inMilliseconds,
  whyLeftOut: (written) =>
    ['type', 'command', 'url'].some((key) => key in written) ? undefined : 'is defined in another of its files',
  adapt(written, root) {
    const forAll = valueAt(root, ['mcp', 'timeout', 'execution']) ?? valueAt(root, ['experimental', 'mcp_timeout']);
    return {
      ...written,
      timeout: (isJsonObject(written.timeout) ? written.timeout.execution : written.timeout) ?? forAll,
    };
  },
  placeholders: (text, _key, file) =>
    text.replace(PLACEHOLDER, (match, kind?: string, name = '') => {
      // It reads an unset variable as empty, and a file from beside the config.
      if (kind === 'env') return `\${${name}:-}`;
      return kind ? `\${file:${name.startsWith('~') ? name : resolve(dirname(file), name)}}` : literal(match);
    }),
  unsetInEnv: 'empty',
  toolSwitches,
};
