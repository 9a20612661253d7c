import type { Hono } from 'hono';
import type { AccessControl } from '../auth/access.js';
import { consoleSettings, METADATA_PATH, resourceMetadata } from '../auth/protected-resource.js';
import { hasProvider } from '../config/auth-shape.js';
import type { Runtime } from '../runtime.js';
import { addLocalRoutes } from './local-key-routes.js';
import type { RequestGuard } from './request-guard.js';

/** The open routes that say where to sign in. */
export function addSignInRoutes(
  app: Hono,
  guard: RequestGuard,
  runtime: Pick<Runtime, 'config' | 'localKey' | 'listenUrl'>,
  access: AccessControl,
): void {
  const serveMetadata = guard.open((c) => resourceMetadata(c, runtime.config));
  // Any path before /mcp is accepted, so that a proxy can pass on the root's well-known address for a sub-path.
  app.on(['GET', 'OPTIONS'], `${METADATA_PATH}/*`, (c, next) => {
    const isOurs = [METADATA_PATH, '/mcp', '/mcp/'].some((end) => c.req.path.endsWith(end));
    // With no provider, the app that mounts the gateway may have metadata of its own.
    if (!isOurs || !hasProvider(runtime.config.auth)) return next();
    return c.req.method === 'OPTIONS' ? Promise.resolve(guard.preflight(c)) : serveMetadata(c);
  });
  const serveSettings = guard.open((c) => consoleSettings(c, runtime.config, access.provider));
  if (runtime.localKey) addLocalRoutes(app, guard, runtime, runtime.localKey);
  else app.get('/oauth/console', serveSettings);
}
