import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { entriesAt, listAt, valueAt } from '../../value-at.js';
import { readIfPresent } from '../document.js';
import { inMilliseconds, type Product, withBraces } from './product.js';

const OWN_KEYS = [['security', 'auth'], ['selectedAuthType'], ['ui', 'theme'], ['general'], ['contextFileName']];

export const gemini: Product = {
  name: 'gemini',
  title: 'Gemini CLI',
  paths: /\/(\.gemini\/[^/]+|(\.?gemini(-?cli)?|\.qwen)\/settings\.json|gemini-extension\.json)$/,
  hasDistinctiveKeys: (root) => OWN_KEYS.some((path) => valueAt(root, path) !== undefined),
  hasSettings: true,
  timeoutMs: inMilliseconds,
  adapt(written) {
    // It lets a name be followed by a note in brackets.
    const bare = (name: unknown): unknown => (typeof name === 'string' ? name.replace(/\(.*/s, '') : name);
    return Array.isArray(written.includeTools) ? { ...written, includeTools: written.includeTools.map(bare) } : written;
  },
  placeholders: withBraces,
  unsetInEnv: 'empty',
  toolSwitches(root, id) {
    const excluded = [...listAt(root, ['tools', 'exclude']), ...listAt(root, ['excludeTools'])];
    const names = [`mcp_${id}_`, `${id}__`].flatMap((prefix) =>
      excluded.filter((name) => name.startsWith(prefix) && name !== prefix).map((name) => name.slice(prefix.length)),
    );
    return names.map((name) => [name, false]);
  },
  hasAllOff: (root) => valueAt(root, ['admin', 'mcp', 'enabled']) === false,
  // `gemini mcp disable` keeps its switches in the user's own folder.
  async readDisabled(file, env, onRead) {
    const home = env.GEMINI_CLI_HOME || env.HOME || homedir();
    const disabled: string[] = [];
    for (const folder of new Set([dirname(resolve(file)), join(home, '.gemini')])) {
      const states = await readIfPresent(join(folder, 'mcp-server-enablement.json'), onRead);
      for (const [id, state] of entriesAt(states)) if (valueAt(state, ['enabled']) === false) disabled.push(id);
    }
    return disabled;
  },
};
