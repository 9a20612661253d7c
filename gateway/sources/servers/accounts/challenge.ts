import { isSecretName } from '../../../config/file/secrets.js';
import { HttpStatusError } from '../transports/http-failures.js';
import type { AccountServer } from './account-server.js';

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

/** Whether a 401 to an anonymous request asks for a user's sign-in, rather than rejecting the operator's own key. */
export function asksForAccount(server: AccountServer | undefined, error: unknown): error is HttpStatusError {
  if (!server?.kind || !isUnauthenticated(error)) return false;
  const { headers = {}, url } = server.config;
  const hasKey = [...Object.keys(headers), ...new URL(url).searchParams.keys()].some(isSecretName);
  return !hasKey || server.needsSignIn || challengeParam(error.challenge, 'resource_metadata') !== undefined;
}

/** The scope that an `insufficient_scope` error asks for. */
export function scopeAskedBy(error: unknown): string | undefined {
  const challenge = error instanceof HttpStatusError && error.httpStatus === 403 ? error.challenge : undefined;
  return challengeParam(challenge, 'error') === 'insufficient_scope' ? challengeParam(challenge, 'scope') : undefined;
}

export function joinScopes(...scopes: (string | undefined)[]): string | undefined {
  return [...new Set(scopes.flatMap((scope) => scope?.match(/\S+/g) ?? []))].join(' ') || undefined;
}
