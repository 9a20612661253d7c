import { isJsonObject } from '../../core/json.js';
import { SCOPES, type Scope } from '../../core/scopes.js';
import type { Place } from './place.js';
import { anyText, fields, listOf, mapOf, oneOf, type Shape, text } from './shapes.js';

export interface AuthConfig {
  /** Signs HS256 JWTs; at least 32 characters. */
  secret?: string;
  /** When set, a JWT must name these. An https issuer with an audience is an OpenID provider. */
  issuer?: string;
  audience?: string;
  /** For JWTs, `authenticate` and listed origins that name no scopes. */
  defaultScopes?: Scope[];
  /** Claims in place of `sub`, `org` and `roles`. Dots lead into objects. */
  userClaim?: string;
  orgClaim?: string;
  rolesClaim?: string;
  /** What clients ask the provider for, in place of `toolbay:…` scopes. */
  requestScopes?: string[];
  /** The console's public client at the provider. */
  clientId?: string;
  /** More parameters for the console's sign-in request. An empty one is left out. */
  consoleParams?: Record<string, string>;
}

const SHORTEST_SECRET = 32;
const PROVIDER_KEYS = ['requestScopes', 'clientId', 'consoleParams'] as const;
const FIXED_PARAMS = ['client_id', 'redirect_uri', 'response_type', 'state', 'code_challenge', 'code_challenge_method'];

const longSecret: Shape<string> = (value, place) => {
  const read = anyText(value, place);
  return read !== undefined && read.length < SHORTEST_SECRET
    ? place.fail(`must have at least ${SHORTEST_SECRET} characters. Make one with: openssl rand -hex 32`)
    : read;
};

/** Whoever can change what such an address answers can sign in as anyone, so plain HTTP stays on this machine. */
export function isSecureAddress(address: unknown): address is string {
  if (typeof address !== 'string' || !URL.canParse(address)) return false;
  const { protocol, hostname, username, password } = new URL(address);
  const isLoopback = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname);
  return !username && !password && (protocol === 'https:' || (protocol === 'http:' && isLoopback));
}

export function hasProvider(auth: AuthConfig | undefined): auth is AuthConfig & { issuer: string; audience: string } {
  return auth?.audience !== undefined && isSecureAddress(auth.issuer) && !/[?#]/.test(auth.issuer);
}

/** Whether `auth`, checked or not, means that users sign in. */
export function namesSignIn(auth: unknown): boolean {
  return isJsonObject(auth) && (auth.secret !== undefined || auth.issuer !== undefined);
}

const oauthScope: Shape<string> = (value, place) => {
  const read = text(value, place);
  return read === undefined || /^[!#-[\]-~]+$/.test(read)
    ? read
    : place.fail('must be one scope, with no space or quote.');
};

function paramName(name: string, place: Place): string | undefined {
  return FIXED_PARAMS.includes(name) ? place.failKey('is set by the console itself. Remove it.') : name;
}

const authFields = fields<AuthConfig>({
  secret: longSecret,
  issuer: text,
  audience: text,
  defaultScopes: listOf(oneOf(SCOPES)),
  userClaim: text,
  orgClaim: text,
  rolesClaim: text,
  requestScopes: listOf(oauthScope),
  clientId: text,
  consoleParams: mapOf(anyText, paramName),
});

export const auth: Shape<AuthConfig> = (value, place) => {
  const faults = place.findings.length;
  const read = authFields(value, place);
  if (!read || place.findings.length > faults) return read;
  const { secret, issuer, audience } = read;
  const needsProvider =
    PROVIDER_KEYS.some((key) => read[key] !== undefined) || (!secret && (issuer ?? audience) !== undefined);
  if (!needsProvider || hasProvider(read)) return read;
  if (issuer === undefined) return place.failKey('has no "issuer". Give it the address of your OpenID provider.');
  if (audience === undefined) {
    return place.failKey(
      'has no "audience", so tokens for other services would work here. It is usually the /mcp URL.',
    );
  }
  return place.at('issuer').fail('must be an https:// address (http:// only on localhost), with no query or password.');
};
