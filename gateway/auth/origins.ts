import { EXTENSION_SCOPES, type Scope } from '../../core/scopes.js';
import type { Config } from '../config/types.js';
import { GatewayError, quote } from '../kernel/errors.js';

const LOOPBACK_URL = /^https?:\/\/(?:localhost|127(?:\.\d{1,3}){3}|\[::1\])(?::\d+)?(?:\/|$)/i;

/** An entry of `origins`. `scopes` is null when the entry lists none. */
export interface ListedPage {
  origin: string;
  scopes: Scope[] | null;
}

/** Guards local mode against DNS rebinding: any other host name belongs to a site that points it at this machine. */
export function checkHost(request: Request, config: Config): void {
  if (!config.local) return;
  const host = request.headers.get('host');
  if (LOOPBACK_URL.test(host === null ? request.url : `http://${host}`)) return;
  throw new GatewayError(
    'host_refused',
    'In local mode the gateway answers only as localhost or 127.0.0.1. Set "auth" to serve other names.',
  );
}

function isOwnOrigin({ headers, url }: Request, origin: string, config: Config): boolean {
  const own = new URL(url);
  if (config.local) return origin === own.origin;
  // A proxy may end TLS or rewrite Host. `Sec-Fetch-Site` is preferred, since a page cannot forge it.
  const site = headers.get('sec-fetch-site');
  if (site !== null) return site === 'same-origin';
  return URL.canParse(origin) && [own.host, headers.get('x-forwarded-host')].includes(new URL(origin).host);
}

export function isListedOrigin(origin: string, config: Config): boolean {
  return Object.hasOwn(config.origins, origin);
}

/** The entry in `origins` that applies to a request; undefined for a program or the gateway's own pages. */
export function checkOrigin(request: Request, config: Config): ListedPage | undefined {
  const origin = request.headers.get('origin');
  if (origin === null) {
    // An image or a form on another site sends no Origin, but the browser still says where it comes from.
    const site = request.headers.get('sec-fetch-site');
    if (site !== 'cross-site' && site !== 'same-site') return undefined;
    throw new GatewayError('origin_refused', 'A request from another site must carry an Origin header.');
  }
  if (isOwnOrigin(request, origin, config)) return undefined;
  if (isListedOrigin(origin, config)) return { origin, scopes: config.origins[origin] ?? null };
  throw new GatewayError('origin_refused', `The origin ${quote(origin)} is not allowed. Add it to "origins".`);
}

export const isExtensionOrigin = (origin: string): boolean => origin.startsWith('chrome-extension://');

export function listedExtensions({ origins }: Config): [string, Scope[] | null][] {
  return Object.entries(origins).filter(([origin]) => isExtensionOrigin(origin));
}

/** Chromium sends no `Origin` with an extension's GET. It is a script's request ("cors") that no site started. */
export function isExtensionGet({ method, headers }: Request): boolean {
  const isFromNoSite = headers.get('sec-fetch-site') === 'none' && !headers.has('origin');
  return method === 'GET' && isFromNoSite && headers.get('sec-fetch-mode') === 'cors';
}

/** The entry in `origins` for such a GET. It does not say which extension sent it, so their scopes are joined. */
export function checkExtensionGet(config: Config): ListedPage {
  const listed = listedExtensions(config);
  const origin = listed[0]?.[0];
  if (!origin) throw new GatewayError('origin_refused', 'This browser extension is not allowed. Add it to "origins".');
  return { origin, scopes: [...new Set(listed.flatMap(([, scopes]) => scopes ?? EXTENSION_SCOPES))] };
}
