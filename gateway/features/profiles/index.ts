import type { Catalog } from '../../catalog/catalog.js';
import type { Runtime } from '../../runtime.js';
import type { Feature } from '../feature.js';
import { exportProfiles } from './export.js';

/** Saving, renaming and sharing sets of switches. The catalog decides which set a caller sees. */
export function createProfiles(runtime: Pick<Runtime, 'config' | 'store' | 'bus'>, catalog: Catalog): Feature {
  return {
    loadRoutes: async () => (await import('./routes.js')).createRoutes(runtime, catalog),
    exportUser: (user) => exportProfiles(runtime.store.profiles, user),
  };
}
