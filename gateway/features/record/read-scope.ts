import type { Caller } from '../../../core/scopes.js';
import { isAdmin } from '../../auth/principal.js';
import { GatewayError } from '../../kernel/errors.js';

/** Whose calls someone may read: one user's, those made in one org, or with neither, all. */
export interface ReadScope {
  readonly user?: string;
  readonly org?: string;
}

/** Who made a call: the user, and the org of their credential, which may be empty. */
export type CallOwner = readonly [user: string, org: string];

/** `user` narrows it to one user's. */
export function readScopeOf(reader: Caller, user?: string): ReadScope {
  if (reader.profile !== undefined) {
    throw new GatewayError(
      'forbidden',
      'The record covers every profile, so a token that is bound to one cannot read it.',
    );
  }
  if (isAdmin(reader)) return { user, org: reader.org };
  if (user !== undefined && user !== reader.user) {
    throw new GatewayError('forbidden', 'Reading another user\'s calls needs the role "admin".');
  }
  return { user: reader.user };
}

export function isInScope(scope: ReadScope, [user, org]: CallOwner): boolean {
  return (scope.user ?? user) === user && (scope.org ?? org) === org;
}
