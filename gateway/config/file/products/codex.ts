import { isJsonObject } from '../../../../core/json.js';
import type { Product } from './product.js';

const OWN_KEYS = ['model', 'model_provider', 'model_providers', 'approval_policy', 'sandbox_mode', 'tui', 'features'];

export const codex: Product = {
  name: 'codex',
  title: 'Codex',
  paths: /\/\.?codex\/[^/]+\.toml$/,
  hasDistinctiveKeys: (root) => 'mcp_servers' in root && OWN_KEYS.some((key) => key in root),
  hasSettings: true,
  hasNoVariables: true,
  adapt(written) {
    const { scopes, ...rest } = written;
    if (!Array.isArray(scopes) || written.bearer_token_env_var !== undefined) return written;
    return { ...rest, oauth: { scopes, ...(isJsonObject(written.oauth) && written.oauth) } };
  },
};
