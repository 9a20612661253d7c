// Chromium leaves `Origin` out of an extension's GET, so a listed extension is recognised by other headers.
import { EXTENSION_SCOPES, type Scope } from '../../core/scopes.js';
import type { Config } from '../config/types.js';
import { GatewayError } from '../kernel/errors.js';

export const isExtensionOrigin = (origin: string): boolean => origin.startsWith('chrome-extension://');

export function listedExtensions({ origins }: Config): [string, Scope[] | null][] {
  return Object.entries(origins).filter(([origin]) => isExtensionOrigin(origin));
}

/** A script's request that no site started. An address that is typed or followed has the mode "navigate". */
export function isExtensionGet({ method, headers }: Request): boolean {
  const isFromNoSite = headers.get('sec-fetch-site') === 'none' && !headers.has('origin');
  return method === 'GET' && isFromNoSite && headers.get('sec-fetch-mode') === 'cors';
}

/** The entry in `origins` for such a GET. It does not say which extension sent it, so their scopes are joined. */
export function checkExtensionGet(config: Config): { origin: string; scopes: Scope[] } {
  const listed = listedExtensions(config);
  const origin = listed[0]?.[0];
  if (!origin) throw new GatewayError('origin_refused', 'This browser extension is not allowed. Add it to "origins".');
  return { origin, scopes: [...new Set(listed.flatMap(([, scopes]) => scopes ?? EXTENSION_SCOPES))] };
}
