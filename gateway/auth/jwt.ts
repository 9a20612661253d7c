import type { JWTVerifyGetKey } from 'jose';
import type { JsonObject } from '../../core/json.js';
import type { AuthConfig } from '../config/types.js';
import { GatewayError } from '../kernel/errors.js';
import { merge } from '../kernel/merge.js';
import { principalOf } from './claims.js';
import type { Principal } from './principal.js';
import type { Provider } from './provider.js';

const MAX_REMEMBERED = 50_000;
const FORGET_EVERY_MS = 60_000;
/** A provider's clock may run ahead of ours. Expiry gets no such allowance. */
const CLOCK_SKEW_SECONDS = 60;
const ASYMMETRIC = [
  ...['RS', 'PS', 'ES'].flatMap((family) => [256, 384, 512].map((bits) => family + bits)),
  'EdDSA',
  'Ed25519',
];

const EXPIRED = 'The token has expired.';
const refusedClaim = (claim?: string): string => `The token's "${claim}" claim is missing or not accepted.`;

function loadJose() {
  return Promise.all([import('jose/jwt/verify'), import('jose/jwt/decode'), import('jose/decode/protected_header')]);
}

/** Checks JWTs, and remembers the good ones until they expire: a signature costs more than the rest of a call. */
export class JwtVerifier {
  private readonly verified = new Map<string, Principal>();
  private forgottenAt = Date.now();

  constructor(
    readonly auth: AuthConfig,
    readonly provider?: Provider,
  ) {}

  verify(token: string): Principal | Promise<Principal> {
    const known = this.verified.get(token);
    const isCurrent = known && (known.expiresAt ?? 0) > Date.now();
    if (isCurrent && (known.signer === undefined || this.provider?.vouchesFor(known.signer))) return known;
    this.verified.delete(token);
    return this.check(token);
  }

  private async check(token: string): Promise<Principal> {
    const [{ jwtVerify }, { decodeJwt }, { decodeProtectedHeader }] = await loadJose();
    const { auth } = this;
    const { secret, issuer, audience, defaultScopes } = auth;
    let provider: Provider | undefined;
    let claims: JsonObject;
    let signer: string | undefined;
    const findKey: JWTVerifyGetKey = async (...sought) => {
      if (!provider) return new TextEncoder().encode(secret);
      const found = await provider.findKey(...sought);
      signer = found.signer;
      return found.key;
    };
    try {
      provider = ASYMMETRIC.includes(decodeProtectedHeader(token).alg ?? '') ? this.provider : undefined;
      // What is plainly no good is refused without a word to the provider, also while it is down.
      const { iss, exp } = decodeJwt(token);
      if (provider && iss !== issuer) throw new GatewayError('unauthenticated', refusedClaim('iss'));
      if (exp !== undefined && exp * 1000 <= Date.now()) throw new GatewayError('unauthenticated', EXPIRED);
      const algorithms = provider ? ASYMMETRIC : secret ? ['HS256'] : [];
      const options = { algorithms, requiredClaims: ['exp'], issuer, audience, clockTolerance: CLOCK_SKEW_SECONDS };
      claims = (await jwtVerify(token, findKey, options)).payload as JsonObject;
    } catch (error) {
      throw error instanceof GatewayError ? error : new GatewayError('unauthenticated', this.explain(error, provider));
    }
    // Beside a provider, the secret's tokens keep the claims that `signToken` writes.
    const named = principalOf(claims, this.provider && !provider ? { defaultScopes } : auth);
    const principal = provider ? merge(named, { signer }) : named;
    this.makeRoom();
    this.verified.set(token, principal);
    return principal;
  }

  /** An expired token is seldom sent again, so it would stay until the limit pushed it out. */
  private makeRoom(): void {
    const now = Date.now();
    if (now - this.forgottenAt > FORGET_EVERY_MS) {
      this.forgottenAt = now;
      for (const [token, { expiresAt = 0 }] of this.verified) if (expiresAt <= now) this.verified.delete(token);
    }
    if (this.verified.size >= MAX_REMEMBERED) this.verified.delete(this.verified.keys().next().value as string);
  }

  private explain(error: unknown, provider?: Provider): string {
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
