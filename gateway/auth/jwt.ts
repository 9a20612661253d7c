import type { JWTPayload } from 'jose';
import { DEFAULT_SCOPES, isScope, type Scope } from '../../core/scopes.js';
import type { AuthConfig } from '../config/types.js';
import { GatewayError } from '../errors.js';
import { isIdentifier, type Principal } from './principal.js';

const SCOPE_PREFIX = 'toolbay:';
const MAX_REMEMBERED = 50_000;

function words(claim: unknown): string[] {
  if (typeof claim === 'string') return claim.split(' ');
  return Array.isArray(claim) ? claim.filter((item) => typeof item === 'string') : [];
}

/** Scopes without our prefix, such as `openid`, are meant for others. */
function scopesOf(payload: JWTPayload, defaults: readonly Scope[]): readonly Scope[] {
  const named = words(payload.scope).filter((scope) => scope.startsWith(SCOPE_PREFIX));
  return named.length === 0 ? defaults : named.map((scope) => scope.slice(SCOPE_PREFIX.length)).filter(isScope);
}

function explain(error: unknown): string {
  const { code, claim } = error as { code?: string; claim?: string };
  if (code === 'ERR_JWT_EXPIRED') return 'The token has expired.';
  if (code === 'ERR_JWT_CLAIM_VALIDATION_FAILED') return `The token's "${claim}" claim is missing or not accepted.`;
  if (code === 'ERR_JWS_SIGNATURE_VERIFICATION_FAILED') return "The token was not signed with this gateway's secret.";
  if (code === 'ERR_JOSE_ALG_NOT_ALLOWED') return 'The token must be signed with HS256.';
  return 'The token is neither a JWT nor a personal token.';
}

/** Checks JWTs, and remembers the good ones until they expire: a signature costs more than the rest of a call. */
export class JwtVerifier {
  private readonly verified = new Map<string, Principal>();

  constructor(readonly auth: AuthConfig) {}

  verify(token: string): Principal | Promise<Principal> {
    const known = this.verified.get(token);
    if (known && (known.expiresAt ?? 0) > Date.now()) return known;
    this.verified.delete(token);
    return this.check(token);
  }

  private async check(token: string): Promise<Principal> {
    const { secret, issuer, audience, defaultScopes = DEFAULT_SCOPES } = this.auth;
    const { jwtVerify } = await import('jose/jwt/verify');
    const options = { algorithms: ['HS256'], requiredClaims: ['sub', 'exp'], issuer, audience };
    const { payload } = await jwtVerify(token, new TextEncoder().encode(secret), options).catch((error: unknown) => {
      throw new GatewayError('unauthenticated', explain(error));
    });
    const { sub: user, exp = 0 } = payload;
    const org = payload.org ?? undefined;
    if (!isIdentifier(user) || (org !== undefined && !isIdentifier(org))) {
      throw new GatewayError('unauthenticated', 'The token\'s "sub" and "org" claims must be short, printable text.');
    }
    const roles = typeof payload.roles === 'string' ? [payload.roles] : words(payload.roles);
    const principal = { user, org, roles, scopes: scopesOf(payload, defaultScopes), expiresAt: exp * 1000 };
    if (this.verified.size >= MAX_REMEMBERED) this.verified.delete(this.verified.keys().next().value as string);
    this.verified.set(token, principal);
    return principal;
  }
}
