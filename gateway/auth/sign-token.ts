import { PROFILE_NAME_RULE, toProfileName } from '../../core/profile-names.js';
import { type Caller, isScope, SCOPES } from '../../core/scopes.js';
import { PROFILE_CLAIM, SCOPE_PREFIX } from './claims.js';
import { isIdentifier, MAX_ID_LENGTH } from './principal.js';

const MIN_SECRET_LENGTH = 32;

export interface SignTokenOptions extends Caller {
  /** The gateway's `auth.secret`. */
  secret: string;
  /** Seconds, or text such as `15m`. One hour when absent. */
  expiresIn?: number | string;
  /** Needed when the gateway's `auth` names them. */
  issuer?: string;
  audience?: string;
}

/** Makes a JWT that signs a user in to a gateway. Call it on your server: the secret must not reach a page. */
export async function signToken(options: SignTokenOptions): Promise<string> {
  const { secret, user, org, roles, scopes, profile, expiresIn = 3600, issuer, audience } = options;
  if (typeof secret !== 'string' || secret.length < MIN_SECRET_LENGTH) {
    throw new TypeError(
      `signToken: secret must be the gateway's auth.secret, of ${MIN_SECRET_LENGTH} characters or more.`,
    );
  }
  if (!isIdentifier(user) || (org !== undefined && !isIdentifier(org))) {
    throw new TypeError(`signToken: user and org must be text of 1 to ${MAX_ID_LENGTH} printable characters.`);
  }
  // A token that names no scope gets the default ones, so an empty list would give more than it says.
  if (scopes !== undefined && !(Array.isArray(scopes) && scopes.length > 0 && scopes.every(isScope))) {
    throw new TypeError(`signToken: scopes must list one or more of ${SCOPES.join(', ')}.`);
  }
  if (profile !== undefined && toProfileName(profile) === undefined) {
    throw new TypeError(`signToken: profile must be ${PROFILE_NAME_RULE}.`);
  }
  const { SignJWT } = await import('jose/jwt/sign');
  const scope = scopes?.map((name) => SCOPE_PREFIX + name).join(' ');
  return new SignJWT({ sub: user, org, roles, scope, [PROFILE_CLAIM]: profile, iss: issuer, aud: audience })
    .setProtectedHeader({ alg: 'HS256', typ: 'JWT' })
    .setIssuedAt()
    .setExpirationTime(typeof expiresIn === 'number' ? Math.floor(Date.now() / 1000 + expiresIn) : expiresIn)
    .sign(new TextEncoder().encode(secret));
}
