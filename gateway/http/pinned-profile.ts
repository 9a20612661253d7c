import type { Context } from 'hono';
import { requireProfileName } from '../auth/profile-refusals.js';
import { GatewayError } from '../kernel/errors.js';

/** The profile that a request pins with `?profile=`. An empty one is a mistake, and must not mean the active one. */
export function pinnedProfileOf(c: Context): string | undefined {
  const written = c.req.url.includes('?') ? c.req.queries('profile') : undefined;
  if (!written) return undefined;
  if (written.length > 1) throw new GatewayError('malformed', 'Give "profile" only once.');
  return requireProfileName(written[0]);
}
