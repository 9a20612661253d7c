import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { signedInUrlOf } from '../../auth/public-url.js';
import type { RequestGuard } from '../../http/request-guard.js';
import { GatewayError } from '../../kernel/errors.js';
import type { Runtime } from '../../runtime.js';
import { serveViewPage } from './view-page.js';

/** What the page and a view's picker need. Nothing here calls a tool, approves a call or adds a server. */
const FORWARDED_PATHS =
  /^\/(?:elements\.js|elements\/[^/]+|oauth\/console|api\/(?:ui\/\w+|me|events|tools|mode|choices|groups\/.+|profiles(?:\/.+)?))$/;

/**
 * Local mode's UI server: a port of its own on loopback, so that an app's path can start at the root. Its requests
 * pass the gateway's guard like any other, which refuses a foreign Host or Origin.
 */
export class LocalServer {
  private readonly app = new Hono();
  private server?: Server;
  private port = 0;

  forwardTo(gateway: Hono, guard: RequestGuard, runtime: Pick<Runtime, 'config' | 'localKey' | 'listenUrl'>): void {
    const servePage = guard.open((c) => {
      const { pathname, search } = new URL(c.req.url);
      // The browser's sign-in belongs to the gateway's own origin, so a page on this port could not use it.
      const gatewayUrl = signedInUrlOf(runtime);
      return gatewayUrl ? c.redirect(`${gatewayUrl}/ui${pathname}${search}`) : serveViewPage(pathname, '', []);
    });
    const refusal = new GatewayError('not_found', "This port only shows views. The API is on the gateway's own.");
    this.app.all('*', (c) => {
      if (FORWARDED_PATHS.test(c.req.path)) return gateway.fetch(c.req.raw, c.env);
      return c.req.method === 'GET' && !c.req.path.startsWith('/api/') ? servePage(c) : guard.reject(c, refusal);
    });
  }

  /** Takes the port that it had before if that is free, so that open tabs find it again. Resolves to its address. */
  async start(): Promise<string> {
    await this.stop();
    const server = createServer(getRequestListener(this.app.fetch, { overrideGlobalObjects: false }));
    const listen = (port: number): Promise<unknown> => once(server.listen(port, '127.0.0.1'), 'listening');
    await listen(this.port).catch(() => listen(0));
    this.server = server;
    this.port = (server.address() as AddressInfo).port;
    return `http://127.0.0.1:${this.port}`;
  }

  async stop(): Promise<void> {
    const { server } = this;
    this.server = undefined;
    if (server) await new Promise((resolve) => server.close(resolve).closeAllConnections());
  }
}
