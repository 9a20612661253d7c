import type { JWTVerifyGetKey } from 'jose';
import type { JsonObject } from '../../core/json.js';
import type { AuthConfig } from '../config/types.js';
import { GatewayError } from '../kernel/errors.js';
import { principalOf } from './claims.js';
import type { OpenIdProvider } from './openid-provider.js';
import type { Principal } from './principal.js';

const MAX_CACHED = 50_000;
const PRUNE_EVERY_MS = 60_000;
/** A provider's clock may run ahead of ours. Expiry gets no such allowance. */
const CLOCK_SKEW_SECONDS = 60;
const ASYMMETRIC = [
  ...['RS', 'PS', 'ES'].flatMap((family) => [256, 384, 512].map((bits) => family + bits)),
  'EdDSA',
  'Ed25519',
];

const EXPIRED = 'The token has expired.';
const refusedClaim = (claim?: string): string => `The token's "${claim}" claim is missing or not accepted.`;

/** Checks JWTs, and caches the valid ones until they expire: checking a signature costs more than the rest of a call. */
export class JwtVerifier {
  private readonly verified = new Map<string, Principal>();
  private prunedAt = Date.now();

  constructor(
    readonly auth: AuthConfig,
    readonly provider?: OpenIdProvider,
  ) {}

  verify(token: string): Principal | Promise<Principal> {
    const cached = this.verified.get(token);
    const isCurrent = cached && (cached.expiresAt ?? 0) > Date.now();
    if (isCurrent && (cached.signer === undefined || this.provider?.hasCurrentKey(cached.signer))) return cached;
    this.verified.delete(token);
    return this.check(token);
  }

  private async check(token: string): Promise<Principal> {
    const [{ jwtVerify }, { decodeJwt }, { decodeProtectedHeader }] = await Promise.all([
      import('jose/jwt/verify'),
      import('jose/jwt/decode'),
      import('jose/decode/protected_header'),
    ]);
    const { auth } = this;
    const { secret, issuer, audience, defaultScopes } = auth;
    let provider: OpenIdProvider | undefined;
    let claims: JsonObject;
    let signer: string | undefined;
    const findKey: JWTVerifyGetKey = async (...lookup) => {
      if (!provider) return new TextEncoder().encode(secret);
      const found = await provider.findKey(...lookup);
      signer = found.signer;
      return found.key;
    };
    try {
      provider = ASYMMETRIC.includes(decodeProtectedHeader(token).alg ?? '') ? this.provider : undefined;
      // A wrong issuer or an expired token is refused without asking the provider, which may be down.
      const { iss, exp } = decodeJwt(token);
      if (provider && iss !== issuer) throw new GatewayError('unauthenticated', refusedClaim('iss'));
      if (exp !== undefined && exp * 1000 <= Date.now()) throw new GatewayError('unauthenticated', EXPIRED);
      const algorithms = provider ? ASYMMETRIC : secret ? ['HS256'] : [];
      const options = { algorithms, requiredClaims: ['exp'], issuer, audience, clockTolerance: CLOCK_SKEW_SECONDS };
      claims = (await jwtVerify(token, findKey, options)).payload as JsonObject;
    } catch (error) {
      throw error instanceof GatewayError ? error : new GatewayError('unauthenticated', this.explain(error, provider));
    }
    // With both a provider and a secret, the configured claim names apply only to the provider's tokens.
    const named = principalOf(claims, this.provider && !provider ? { defaultScopes } : auth);
    const principal = provider ? { ...named, signer } : named;
    this.pruneCache();
    this.verified.set(token, principal);
    return principal;
  }

  /** An expired token is seldom sent again, so it would stay until the limit pushed it out. */
  private pruneCache(): void {
    const now = Date.now();
    if (now - this.prunedAt > PRUNE_EVERY_MS) {
      this.prunedAt = now;
      for (const [token, { expiresAt = 0 }] of this.verified) if (expiresAt <= now) this.verified.delete(token);
    }
    if (this.verified.size >= MAX_CACHED) this.verified.delete(this.verified.keys().next().value as string);
  }

  private explain(error: unknown, provider?: OpenIdProvider): string {
    const { code, claim } = error as { code?: string; claim?: string };
    if (code === 'ERR_JWT_EXPIRED') return EXPIRED;
    if (code === 'ERR_JWT_CLAIM_VALIDATION_FAILED') return refusedClaim(claim);
    if (code === 'ERR_JWKS_MULTIPLE_MATCHING_KEYS') return 'The token must name its key with "kid".';
    if (code === 'ERR_JWS_SIGNATURE_VERIFICATION_FAILED' || code === 'ERR_JWKS_NO_MATCHING_KEY') {
      return `The token was not signed with ${provider ? "one of the provider's keys" : "this gateway's secret"}.`;
    }
    if (code !== 'ERR_JOSE_ALG_NOT_ALLOWED') return 'The token is neither a JWT nor a personal token.';
    const ways = [this.auth.secret && 'HS256', this.provider && "one of the provider's public-key algorithms"];
    return `The token must be signed with ${ways.filter(Boolean).join(' or ')}.`;
  }
}
