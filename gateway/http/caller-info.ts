import { createHash } from 'node:crypto';
import { CALLER_HEADER } from '../../core/page-wire.js';
import { SCOPES } from '../../core/scopes.js';
import type { CallerInfo } from '../../core/wire.js';
import type { Principal } from '../auth/principal.js';
import { GatewayError } from '../kernel/errors.js';
import type { EventStream } from './event-stream.js';
import type { RouteInput } from './route.js';

export const FOR_CALLER = {
  'Toolbay-Caller': 'A fingerprint from GET /api/me; the answer is 412 if the request is from anyone else',
};

export function describeCaller({ user, org, roles = [], scopes }: Principal, profile: string | undefined): CallerInfo {
  const facts = {
    user,
    org,
    profile,
    roles: [...roles].sort(),
    scopes: SCOPES.filter((scope) => scopes.includes(scope)),
  };
  return { ...facts, fingerprint: createHash('sha256').update(JSON.stringify(facts)).digest('base64url') };
}

/** Tabs share one stream. The tab that opens it may have signed in as someone else since, so the caller is checked. */
export function openStreamFor({ c, principal, view, streams }: RouteInput): EventStream {
  const expected = c.req.header(CALLER_HEADER);
  if (expected !== undefined && expected !== describeCaller(principal, view.pinnedName).fingerprint) {
    throw new GatewayError('precondition_failed', 'This stream was meant for another caller. Read /api/me again.');
  }
  return streams.openLongLived(c, principal);
}
