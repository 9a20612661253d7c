import type { Context } from 'hono';
import { baseRoutePath } from 'hono/route';
import type { Config } from '../config/types.js';
import type { Runtime } from '../runtime.js';

/** The context variable with the public URL of a request that another replica forwarded. */
export const FORWARDED_PUBLIC_URL = 'toolbayPublicUrl';

const HOST = /^(?:[\w.-]+|\[[\da-f:.]+\])(?::\d{1,5})?$/i;

/** Each proxy appends its own value, so the first is the client's. */
function firstValue(c: Context, header: string): string {
  return c.req.header(header)?.split(',', 1)[0]?.trim() ?? '';
}

function forwardedOrigin(c: Context, url: URL): string {
  const scheme = firstValue(c, 'x-forwarded-proto').toLowerCase();
  const host = firstValue(c, 'x-forwarded-host');
  const protocol = scheme === 'https' || scheme === 'http' ? `${scheme}:` : url.protocol;
  const origin = `${protocol}//${HOST.test(host) ? host : url.host}`;
  return URL.canParse(origin) ? new URL(origin).origin : url.origin;
}

/** Counts segments, because the router sees a decoded path and the address needs the one that was sent. */
function mountPath(c: Context, url: URL): string {
  const segments = url.pathname.split('/');
  // An inner app, such as the one under /api, is given the path that follows its own segment.
  const innerPath: unknown = c.env?.path;
  const mounted =
    innerPath === c.req.path
      ? segments.slice(0, -c.req.path.split('/').length)
      : segments.slice(0, baseRoutePath(c).replace(/\/$/, '').split('/').length);
  return mounted.join('/');
}

/** With a local key: where sign-in links lead, and so where a browser has its session. */
export function signedInUrlOf(runtime: Pick<Runtime, 'config' | 'listenUrl' | 'localKey'>): string | undefined {
  return runtime.localKey && (runtime.config.publicUrl ?? runtime.listenUrl?.());
}

/**
 * The gateway's address as its users reach it, with no final slash. Without `publicUrl` it comes from the request's
 * headers, so a link made from it may go back to that caller but must never be given to another.
 */
export function publicUrlOf(c: Context, config: Config): string {
  const known: string | undefined = config.publicUrl ?? c.get(FORWARDED_PUBLIC_URL);
  if (known) return known;
  const url = new URL(c.req.url);
  return (config.local ? url.origin : forwardedOrigin(c, url)) + mountPath(c, url);
}
