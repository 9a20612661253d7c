import { PROFILE_NAME_RULE, toProfileName } from '../../core/profile-names.js';
import type { Caller } from '../../core/scopes.js';
import { GatewayError, quote } from '../kernel/errors.js';

export function requireProfileName(value: unknown): string {
  const name = toProfileName(value);
  if (name !== undefined) return name;
  throw new GatewayError('malformed', `${quote(value)} cannot name a profile. A name is ${PROFILE_NAME_RULE}.`);
}

export function unknownProfile(name: string): GatewayError {
  const message = `There is no profile ${quote(name)}. It may have been renamed or deleted: save one under that name, or use another.`;
  return new GatewayError('unknown_profile', message, { fields: { profile: name } });
}

export function boundToProfile({ profile }: Caller, refused: string): GatewayError {
  return new GatewayError(
    'forbidden',
    `This token is bound to the profile ${quote(profile)}, so it cannot ${refused}.`,
  );
}
