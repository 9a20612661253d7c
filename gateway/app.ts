import { type Context, Hono } from 'hono';
import { routePath } from 'hono/route';
import type { createApi } from './api/api.js';
import type { Parts } from './assemble.js';
import { consoleOrigins, withChallenge } from './auth/protected-resource.js';
import { WINDOW_PATH } from './config/client-window.js';
import { addSignInRoutes } from './http/sign-in-routes.js';
import { StaticFiles } from './http/static-files.js';
import { openWindow } from './mcp/windows.js';

/** What the route's final `*` matched, with its leading slash, wherever the app is mounted. */
function restOfPath(c: Context): string {
  const fixedSegments = routePath(c).split('/').length - 1;
  return ['', ...c.req.path.split('/').slice(fixedSegments)].join('/');
}

/** The gateway's routes. It adds no middleware, so the app that mounts it keeps its own routes to itself. */
export function createApp(parts: Parts): Hono {
  const { guard, access, runtime, mcp, features } = parts;
  const files = new StaticFiles();
  const app = new Hono();

  const answerMcp = guard.guarded('call', (c, principal) => mcp.handle(c, principal));
  const handleMcp = async (c: Context): Promise<Response> => withChallenge(c, runtime.config, await answerMcp(c));
  for (const path of ['/mcp', '/mcp/'])
    app.all(path, (c) => (c.req.method === 'OPTIONS' ? guard.preflight(c) : handleMcp(c)));
  const { localKey } = runtime;
  if (localKey)
    app.post(
      WINDOW_PATH,
      guard.open((c) => openWindow(c, parts, localKey)),
    );
  addSignInRoutes(app, guard, runtime, access);
  for (const feature of features) feature.mount?.(app, guard);

  // Loaded at its first request: its schemas cost memory and start-up time that MCP clients have no use for.
  let api: ReturnType<typeof createApi> | undefined;
  app.all('/api/*', async (c, next) => {
    api ??= import('./api/api.js').then((module) => module.createApi(parts));
    const env = { ...(c.env as object), path: restOfPath(c), apiBase: routePath(c).slice(0, -'/*'.length) };
    const loaded = await api;
    if (!loaded.router.match(c.req.method, env.path)[0].length) {
      // Mounted at its root, an app may have routes of its own under /api.
      await next();
      if (c.res.status !== 404 || c.res.headers.get('content-type')?.includes('json')) return;
    }
    c.res = await loaded.fetch(c.req.raw, env);
  });

  app.get(
    '/elements.js',
    guard.open((c) => files.serve(c, 'elements.js')),
  );
  // One route: with a fixed path beside a parameter, Hono would take its slower router for every request.
  app.get(
    '/elements/:file',
    guard.open(async (c) => {
      const file = c.req.param('file');
      if (file !== 'app-sandbox') return files.serve(c, `elements/${file}`);
      return (await import('./http/app-sandbox.js')).serveAppSandbox(new URL(c.req.url));
    }),
  );
  const serveConsole = guard.open(async (c) =>
    files.serveConsole(c, await consoleOrigins(runtime.config, access.provider)),
  );
  app.get('/*', (c, next) => (restOfPath(c).length <= 1 ? serveConsole(c) : next()));
  return app;
}
