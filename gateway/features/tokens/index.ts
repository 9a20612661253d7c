import { describeToken } from '../../auth/personal-tokens.js';
import type { Catalog } from '../../catalog/catalog.js';
import type { Runtime } from '../../runtime.js';
import type { Feature } from '../feature.js';

/** Making and revoking personal tokens. `auth/` checks them. */
export function createTokens(runtime: Pick<Runtime, 'store' | 'localKey'>, catalog: Catalog): Feature {
  return {
    loadRoutes: async () => (await import('./routes.js')).createRoutes(runtime, catalog),
    exportUser: async (user) => ({ tokens: (await runtime.store.tokens.list(user)).map(describeToken) }),
  };
}
