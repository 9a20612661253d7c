import type { Runtime } from '../../runtime.js';
import type { Feature } from '../feature.js';

/** Reviewing and accepting tools that are new or have changed. */
export function createChanges(runtime: Pick<Runtime, 'store' | 'bus'>): Feature {
  const { knownTools } = runtime.store;
  return {
    loadRoutes: async () => (await import('./routes.js')).createRoutes(runtime),
    exportUser: async (user) => ({
      acceptances: await knownTools.listAccepted(user),
      baselines: await knownTools.listBaselines(user),
    }),
  };
}
