import { isDeepStrictEqual } from 'node:util';
import type { Config } from '../config/types.js';
import { isExtensionOrigin, listedExtensions } from './origins.js';
import type { Principal } from './principal.js';

/** Makes a test for callers who were authenticated under settings that a reload has changed. */
export function affectedByReload(before: Config, after: Config): (principal: Principal) => boolean {
  const hasAuthChanged = !isDeepStrictEqual(before.auth, after.auth);
  // An extension's stream may have been allowed by any extension's entry.
  const entryFor = (origin: string, config: Config): unknown =>
    config.local && isExtensionOrigin(origin) ? listedExtensions(config) : config.origins[origin];
  return ({ token, origin }) =>
    (hasAuthChanged && !token) ||
    (origin !== undefined && !isDeepStrictEqual(entryFor(origin, before), entryFor(origin, after)));
}
