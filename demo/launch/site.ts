import type { RequestListener, Server } from 'node:http';
import { fileURLToPath } from 'node:url';
import { createServer, type Plugin, type ViteDevServer } from 'vite';
import { MAX_NAME_LENGTH } from '../shop/limits.js';
import { SHOP_SCOPES } from './data-folder.js';

interface Settings {
  gateway: string;
  /** Set when the gateway wants JWTs. */
  secret?: string;
  cache: string;
}

const fromDemo = (path: string): string => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** The shop's whole backend. It takes a visitor's word for who they are, where a real one reads its session. */
async function issueTokens(secret: string | undefined): Promise<RequestListener> {
  const toolbay = secret ? await import('toolbay') : undefined;
  return async (request, response) => {
    const user = new URLSearchParams(request.url?.split('?')[1]).get('user');
    if (!user || user.length > MAX_NAME_LENGTH || /[\p{Cc}\p{Cs}]/u.test(user)) {
      response.writeHead(400).end(`"user" takes 1 to ${MAX_NAME_LENGTH} printable characters.`);
      return;
    }
    const token = secret && (await toolbay?.signToken({ secret, user, scopes: SHOP_SCOPES }));
    response.writeHead(200, { 'content-type': 'application/json', 'cache-control': 'no-store' });
    response.end(JSON.stringify({ token }));
  };
}

/** For a tab that is reloaded while the demo starts. */
export const respondStarting: RequestListener = (_request, response) => {
  response.writeHead(503, { 'content-type': 'text/plain', refresh: '1' }).end('The demo is starting.');
};

/** Serves demo/ with Vite on a server that is already listening. */
export async function createSite(server: Server, { gateway, secret, cache }: Settings): Promise<ViteDevServer> {
  const plugin: Plugin = {
    name: 'toolbay-demo',
    transformIndexHtml: { order: 'pre', handler: (html) => html.replaceAll('%TOOLBAY_GATEWAY%', gateway) },
    async configureServer({ middlewares }) {
      middlewares.use('/token', await issueTokens(secret));
    },
  };
  const vite = await createServer({
    configFile: false,
    root: fromDemo('.'),
    cacheDir: cache,
    appType: 'mpa',
    logLevel: 'warn',
    plugins: [plugin],
    resolve: { conditions: ['module', 'browser', 'production'] },
    // Every import is an ES module already, and bundling one that is found late would reload the page.
    optimizeDeps: { noDiscovery: true },
    server: {
      middlewareMode: true,
      hmr: { server },
      cors: false,
      fs: { allow: ['.', '../dist', '../node_modules'].map(fromDemo) },
    },
  });
  server.off('request', respondStarting).on('request', vite.middlewares);
  return vite;
}
