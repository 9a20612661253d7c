import type { JsonObject } from '../../../core/json.js';
import { workspacePlaceholders } from '../../config/file/resolver.js';
import { entriesAt } from '../../config/value-at.js';

const BUILT_IN_PLACEHOLDERS = [...Object.keys(workspacePlaceholders('')), 'userHome', 'pathSeparator'];

/** The names of the environment variables that a server in the gateway's config uses. */
export function variablesOf(entry: JsonObject): string[] {
  const placeholders = JSON.stringify(entry).matchAll(/(?<!\$)\$\{(?:env:)?([A-Za-z_]\w*)(?=\}|:[-?])/g);
  const passed = [entry.env_vars ?? []].flat().map((item) => Object(item).name ?? item);
  const named = [
    ...passed,
    entry.bearer_token_env_var,
    ...entriesAt(entry, 'env_http_headers').map(([, name]) => name),
  ];
  return [...[...placeholders].map(([, name]) => name), ...named].filter(
    (name): name is string => typeof name === 'string' && !BUILT_IN_PLACEHOLDERS.includes(name),
  );
}
