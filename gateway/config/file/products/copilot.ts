import { basename, dirname, resolve } from 'node:path';
import { listAt, objectsAt } from '../../value-at.js';
import { readIfPresent } from '../document.js';
import { inMilliseconds, type Product, withBraces } from './product.js';

const isAll = (tools: unknown): boolean => [tools].flat().includes('*');

export const copilot: Product = {
  name: 'copilot',
  title: 'Copilot CLI',
  paths: /\/(\.copilot\/[^/]+|mcp-config\.json|\.github\/mcp\.json)$/,
  hasDistinctiveKeys: (root) =>
    objectsAt(root, 'mcpServers').some(
      ([, { type, tools }]) => isAll(tools) || (type === 'local' && Array.isArray(tools)),
    ),
  synonyms: { includeTools: 'tools' },
  timeoutMs: inMilliseconds,
  adapt({ tools, oauthClientId: clientId, ...rest }) {
    const names = typeof tools === 'string' ? (tools.match(/[^\s,]+/g) ?? []) : tools;
    return { ...(clientId !== undefined && { oauth: { clientId } }), ...rest, tools: isAll(names) ? undefined : names };
  },
  placeholders(text, key) {
    // In an argument, a name in lower case is a shell script's own.
    if (key === 'args') return text.replace(/(?<!\$)\$[A-Z_][A-Z\d_]*\b/g, (variable) => withBraces(variable));
    return key === 'env' || key === 'headers' ? withBraces(text) : text;
  },
  unsetInEnv: 'kept',
  async readDisabled(file, _env, onRead) {
    if (basename(dirname(resolve(file))) !== '.copilot') return [];
    const settings = await readIfPresent(resolve(file, '../settings.json'), onRead);
    return listAt(settings, ['disabledMcpServers']);
  },
};
