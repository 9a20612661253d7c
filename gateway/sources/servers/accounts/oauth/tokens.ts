import {
  OAuthError,
  type OAuthTokens,
  refreshAuthorization,
  selectClientAuthMethod,
} from '@modelcontextprotocol/client';
import { GatewayError } from '../../../../kernel/errors.js';
import type { AccountServer } from '../account-server.js';
import type { Authority, Credential, Tokens } from '../records.js';
import { isSecure } from './discovery.js';
import { explainOAuthFailure } from './failures.js';
import { createOAuthFetch } from './oauth-fetch.js';
import { configuredClient, forgetClient } from './registration.js';

const REFRESH_AHEAD_MS = 30_000;
const NO_TOKENS: Tokens = { token: undefined, refreshToken: undefined, refreshAt: undefined };

export function toTokens({ access_token: token, refresh_token: refreshToken, expires_in }: OAuthTokens): Tokens {
  if (!/^[!-~]+$/.test(token)) throw new GatewayError('upstream_failed', "The provider's token does not fit a header.");
  const lifetimeMs = refreshToken && expires_in && expires_in > 0 ? expires_in * 1000 : undefined;
  const refreshAt = lifetimeMs && Date.now() + Math.max(lifetimeMs / 2, lifetimeMs - REFRESH_AHEAD_MS);
  return { token, refreshToken, refreshAt };
}

export function isUnknownClient(error: unknown): boolean {
  return error instanceof OAuthError && (error.code === 'invalid_client' || error.code === 'unauthorized_client');
}

/** A configured secret may have been changed since the user signed in. */
function clientOf(server: AccountServer, { client }: Authority): Authority['client'] {
  const configured = configuredClient(server);
  return configured?.client_id === client.client_id ? configured : client;
}

/** Resolves to no tokens when the provider has ended the sign-in. Rejects when another try may work. */
export async function refreshTokens(server: AccountServer, { authority, refreshToken }: Credential): Promise<Tokens> {
  if (!authority || !refreshToken) return NO_TOKENS;
  const { runtime, ref } = server;
  const { metadata, resource, client } = authority;
  const clientInformation = clientOf(server, authority);
  const fetchFn = createOAuthFetch(server.http, runtime.config.limits.connectTimeoutMs);
  try {
    return toTokens(
      await refreshAuthorization(metadata.issuer, { metadata, clientInformation, refreshToken, resource, fetchFn }),
    );
  } catch (error) {
    // A wrong secret in the config is for the operator to fix, and must not sign everyone out.
    const isClientGone = isUnknownClient(error) && clientInformation === client;
    if (isClientGone) await forgetClient(runtime, ref, client.client_id);
    const isGrantGone =
      error instanceof OAuthError && /^(?:invalid_(?:grant|token)|bad_refresh_token)$/.test(error.code);
    if (isClientGone || isGrantGone) return NO_TOKENS;
    throw explainOAuthFailure('Renewing your sign-in', error);
  }
}

/** Tells the provider that a sign-in is over, if it supports that (RFC 7009). Never rejects. */
export async function revokeTokens(
  server: AccountServer,
  { authority, token, refreshToken }: Credential,
): Promise<void> {
  const endpoint = authority && 'revocation_endpoint' in authority.metadata && authority.metadata.revocation_endpoint;
  const revoked = refreshToken ?? token;
  if (!authority || typeof endpoint !== 'string' || !isSecure(endpoint) || !revoked) return;
  const client = clientOf(server, authority);
  const { client_id, client_secret = '' } = client;
  const method = selectClientAuthMethod(client, authority.metadata.token_endpoint_auth_methods_supported ?? []);
  const headers: Record<string, string> = { 'content-type': 'application/x-www-form-urlencoded' };
  const body = new URLSearchParams({ token: revoked });
  if (method === 'client_secret_basic') {
    headers.authorization = `Basic ${Buffer.from(`${client_id}:${client_secret}`).toString('base64')}`;
  } else body.set('client_id', client_id);
  if (method === 'client_secret_post') body.set('client_secret', client_secret);
  const fetchFn = createOAuthFetch(server.http, server.runtime.config.limits.connectTimeoutMs);
  await fetchFn(endpoint, { method: 'POST', headers, body }).catch(() => {});
}
