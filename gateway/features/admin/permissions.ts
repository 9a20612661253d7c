import { isAdmin, isIdentifier, type Principal } from '../../auth/principal.js';
import { boundToProfile } from '../../auth/profile-refusals.js';
import { GatewayError, quote } from '../../kernel/errors.js';

export function requireAdmin(caller: Principal): void {
  if (caller.profile !== undefined) throw boundToProfile(caller, 'act as an admin');
  if (!isAdmin(caller)) throw new GatewayError('forbidden', 'This needs the role "admin".');
}

/** Refuses unless the caller is an admin of that org, or of every org. */
export function requireOwnOrg(caller: Principal, org: string): string {
  requireAdmin(caller);
  if (isIdentifier(org) && (caller.org ?? org) === org) return org;
  throw new GatewayError('not_found', `There is no org ${quote(org)}.`);
}
