import { listAt, objectAt, objectsAt } from '../../value-at.js';
import { inSeconds, literal, type Product, withBraces } from './product.js';

const OWN_TYPES: readonly unknown[] = ['builtin', 'platform', 'frontend', 'inline_python'];

export const goose: Product = {
  name: 'goose',
  title: 'Goose',
  paths: /\/\.?goose\/(config\/)?[^/]+\.ya?ml$/,
  hasDistinctiveKeys: (root) =>
    Object.keys(root).some((key) => key.startsWith('GOOSE_')) ||
    objectsAt(root, 'extensions').some(
      ([, entry]) => 'cmd' in entry || 'uri' in entry || OWN_TYPES.includes(entry.type),
    ),
  hasSettings: true,
  sections: () => [['extensions']],
  synonyms: { command: 'cmd', env: 'envs', url: 'uri', includeTools: 'available_tools' },
  timeoutMs: inSeconds,
  whyLeftOut: ({ type }) => (OWN_TYPES.includes(type) ? 'is a part of Goose' : undefined),
  adapt(written) {
    const { env_keys: _, available_tools: tools, ...rest } = written;
    // Goose takes these from its keyring, which only it can open, unless the environment has them.
    const secrets = listAt(written, ['env_keys']).map((name) => [name, `\${${name}}`]);
    const hasSecrets = secrets.length > 0 && written.uri === undefined;
    return {
      ...rest,
      ...(hasSecrets && { envs: { ...Object.fromEntries(secrets), ...objectAt(written, ['envs']) } }),
      // Its empty list means every tool.
      available_tools: Array.isArray(tools) && tools.length === 0 ? undefined : tools,
    };
  },
  placeholders(text, key) {
    if (key === 'headers' || key === 'url') return withBraces(text);
    return key === 'env' ? text : literal(text);
  },
};
