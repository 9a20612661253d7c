import type { Caller } from '../../../core/scopes.js';
import { isAdmin } from '../../auth/principal.js';
import { GatewayError } from '../../kernel/errors.js';

/** Whose calls someone may read: one user's, those made in one org, or with neither, all. */
export interface Reach {
  readonly user?: string;
  readonly org?: string;
}

/** A user, and the org in which they called, or an empty one. */
export type Maker = readonly [user: string, org: string];

/** `user` narrows it to one user's. */
export function reachOf(reader: Caller, user?: string): Reach {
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

export function reaches(reach: Reach, [user, org]: Maker): boolean {
  return (reach.user ?? user) === user && (reach.org ?? org) === org;
}
