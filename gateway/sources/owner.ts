import type { Caller } from '../../core/scopes.js';
import type { ServerOwner } from '../../core/wire.js';
import type { Audience } from './source.js';

/** Who owns a source, which decides who sees it. */
export interface Owner extends Audience {
  readonly kind: ServerOwner;
  /** Its name in the store. */
  readonly key: string;
}

/** Every user sees the sources of these two: the config's, and those that an admin added for all. */
export const CONFIG_OWNER: Owner = { kind: 'config', key: 'config' };
export const EVERYONE: Owner = { kind: 'all', key: 'all' };

export function orgOwner(org: string): Owner {
  return { kind: 'org', key: `org:${org}`, org };
}

export function userOwner(user: string): Owner {
  return { kind: 'user', key: `user:${user}`, user };
}

/** The owners of the servers that a caller sees and others may not. */
export function privateOwnersOf({ user, org }: Caller): Owner[] {
  return org === undefined ? [userOwner(user)] : [orgOwner(org), userOwner(user)];
}
