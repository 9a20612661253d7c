import { isDeepStrictEqual } from 'node:util';
import type { Config } from '../config/types.js';
import type { Principal } from './principal.js';

/** Tells who was let in under settings that a reload has changed. */
export function outdatedBy(before: Config, after: Config): (principal: Principal) => boolean {
  const hasAuthChanged = !isDeepStrictEqual(before.auth, after.auth);
  return ({ token, origin }) =>
    (hasAuthChanged && !token) ||
    (origin !== undefined && !isDeepStrictEqual(before.origins[origin], after.origins[origin]));
}
