// How a user stands with a server, in words for them.
import type { Group, GroupAccount } from '../../../../core/wire.js';
import { GatewayError } from '../../../kernel/errors.js';
import type { Calling } from '../../source.js';
import type { AccountServer } from './account-server.js';
import { isUnauthenticated } from './challenge.js';
import type { Visitor } from './visitor.js';

export function askToSignIn({ kind }: AccountServer): string {
  return kind === 'key' ? 'It needs your own key.' : 'It needs your own account.';
}

/** Why a user who has a credential must give another, if they must. */
export function whyCredentialFails({ credential, account, wasRefused }: Visitor): string | undefined {
  if (!credential) return undefined;
  if (credential.token === undefined) return 'Your sign-in has run out.';
  if (wasRefused || isUnauthenticated(account?.failure)) {
    return `It did not accept your ${credential.authority ? 'sign-in' : 'key'}.`;
  }
  return credential.wantedScope && 'It needs more access to your account.';
}

export function describeAccount(
  { kind, config: { apiKey } }: AccountServer,
  visitor: Visitor,
): GroupAccount | undefined {
  const { label, url } = typeof apiKey === 'object' ? apiKey : {};
  return kind && { kind, signedIn: visitor.credential !== undefined, label, url };
}

/** The parts of a group that come from the user's own session. */
export function describeOwn({ account }: Visitor): Partial<Group> | undefined {
  if (!account) return undefined;
  const { status, failure, warnings } = account;
  return {
    status,
    error: failure && account.redact(failure.message),
    warnings: warnings.length > 0 ? warnings : undefined,
  };
}

/**
 * The link names the server and nothing else. Its page finds out for itself who is looking, so whoever is handed
 * another's link signs in for themselves, and a token that may only call gains nothing by it.
 */
export function signInNeeded({ runtime, place, title }: AccountServer, why: string, context: Calling): GatewayError {
  const gatewayUrl = context.gatewayUrl?.() ?? runtime.config.publicUrl;
  const page = runtime.config.signInPage ?? (gatewayUrl && `${gatewayUrl}/`);
  const link = page ? new URL(page) : undefined;
  link?.searchParams.set('sign-in', place.name);
  const where = link ? `at ${link} and` : 'in Toolbay, and';
  return new GatewayError('sign_in_needed', `${title}: ${why} Sign in ${where} then try again. Nothing was run.`, {
    fields: { server: place.name, signInUrl: link?.href },
  });
}
