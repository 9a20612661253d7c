import type { RunningCalls } from '../../calls/running-calls.js';
import type { ServerRegistry } from '../../sources/servers/server-registry.js';
import type { Feature } from '../feature.js';
import type { AccountsRuntime } from './routes.js';

/** Users' own sign-ins and keys for servers. */
export function createAccounts(runtime: AccountsRuntime, registry: ServerRegistry, running: RunningCalls): Feature {
  return {
    loadRoutes: async () => (await import('./routes.js')).createRoutes(runtime, running),
    mount(app, guard) {
      for (const step of ['start', 'callback', 'client.json'] as const) {
        const answer = guard.open(async (c) =>
          (await import('./oauth-routes.js')).answerOAuth(step, c, runtime, registry),
        );
        app.get(`/oauth/${step}`, answer);
      }
    },
  };
}
