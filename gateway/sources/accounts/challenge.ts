import { HttpStatusError } from '../servers/transports/http-failures.js';

/** One parameter of a `WWW-Authenticate` header. The SDK reads only a header whose first scheme is Bearer. */
export function challengeParam(challenge: string | undefined, name: string): string | undefined {
  for (const [, key, quoted, bare] of challenge?.matchAll(/(?<![\w-])([\w-]+) *= *(?:"([^"]*)"|([^\s,]*))/g) ?? []) {
    if (key?.toLowerCase() === name) return quoted ?? bare;
  }
  return undefined;
}

export function isUnauthenticated(error: unknown): error is HttpStatusError {
  return error instanceof HttpStatusError && error.httpStatus === 401;
}

/** The scope that a refusal asks for, if that is what it is about. */
export function scopeAskedBy(error: unknown): string | undefined {
  const challenge = error instanceof HttpStatusError && error.httpStatus === 403 ? error.challenge : undefined;
  return challengeParam(challenge, 'error') === 'insufficient_scope' ? challengeParam(challenge, 'scope') : undefined;
}

export function joinScopes(...scopes: (string | undefined)[]): string | undefined {
  return [...new Set(scopes.flatMap((scope) => scope?.match(/\S+/g) ?? []))].join(' ') || undefined;
}
