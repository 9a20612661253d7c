import { SCOPES, type Scope } from '../../core/scopes.js';
import { anyText, fields, listOf, oneOf, type Shape, text } from './shapes.js';

export interface AuthConfig {
  /** Signs HS256 JWTs; at least 32 characters. */
  secret?: string;
  /** When set, a JWT must name these. */
  issuer?: string;
  audience?: string;
  /** For JWTs, `authenticate` and listed origins that name no scopes. */
  defaultScopes?: Scope[];
}

const SHORTEST_SECRET = 32;

export const longSecret: Shape<string> = (value, place) => {
  const read = anyText(value, place);
  return read !== undefined && read.length < SHORTEST_SECRET
    ? place.fail(`must have at least ${SHORTEST_SECRET} characters. Make one with: openssl rand -hex 32`)
    : read;
};

export const auth: Shape<AuthConfig> = fields<AuthConfig>({
  secret: longSecret,
  issuer: text,
  audience: text,
  defaultScopes: listOf(oneOf(SCOPES)),
});
