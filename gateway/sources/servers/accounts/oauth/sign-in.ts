import { randomBytes } from 'node:crypto';
import {
  exchangeAuthorization,
  startAuthorization,
  validateAuthorizationResponseIssuer,
} from '@modelcontextprotocol/client';
import { GatewayError } from '../../../../kernel/errors.js';
import type { Runtime } from '../../../../runtime.js';
import type { Sender } from '../../transports/http-client.js';
import type { AccountServer } from '../account-server.js';
import { joinScopes } from '../challenge.js';
import { saveCredential, type Tokens, VaultRecord } from '../records.js';
import { callbackUrl } from './client-document.js';
import { type Discovered, discover } from './discovery.js';
import { describeCode, explainOAuthFailure } from './failures.js';
import { digestOf, type Flow, isStillValid, saveFlow } from './flows.js';
import { createOAuthFetch } from './oauth-fetch.js';
import { findClient, forgetClient } from './registration.js';
import { isUnknownClient, toTokens } from './tokens.js';

interface SignInRequest {
  readonly user: string;
  readonly gatewayUrl: string;
  readonly page: string | undefined;
  /** The server's `WWW-Authenticate`, if it has sent one. */
  readonly challenge: string | undefined;
}

const randomSecret = (): string => randomBytes(32).toString('base64url');

async function chooseScope(server: AccountServer, user: string, found: Discovered): Promise<string | undefined> {
  const { oauth } = server.config;
  const usual = (typeof oauth === 'object' ? oauth.scopes?.join(' ') : undefined) ?? found.scope;
  const before = (await new VaultRecord(server.runtime, server.ref, 'credential', user).read())?.value;
  const scope = joinScopes(usual, before?.authority?.scope, before?.wantedScope);
  // Some providers give a refresh token only to those who ask.
  return scope && found.metadata.scopes_supported?.includes('offline_access')
    ? joinScopes(scope, 'offline_access')
    : scope;
}

/** The state identifies the sign-in. The ticket is for the browser that is to finish it, and must stay out of every URL. */
export async function beginSignIn(
  server: AccountServer,
  { user, gatewayUrl, page, challenge }: SignInRequest,
): Promise<{ state: string; ticket: string }> {
  const { runtime, ref, title } = server;
  const fetchFn = createOAuthFetch(server.http, runtime.config.limits.connectTimeoutMs);
  const explain = (error: unknown): never => {
    throw explainOAuthFailure(`Signing in to ${title}`, error);
  };
  const found = await discover(server, challenge, fetchFn).catch(explain);
  if (!found) throw new GatewayError('key_needed', `${title} does not offer OAuth. Give it a key or a token instead.`);
  const { metadata, resource } = found;
  const isRetry = (await new VaultRecord(runtime, ref, 'sign-in', user).read()) !== undefined;
  const client = await findClient(server, { metadata, gatewayUrl, fetchFn, isRetry }).catch(explain);
  const scope = await chooseScope(server, user, found);
  const state = randomSecret();
  const ticket = randomSecret();
  const { authorizationUrl, codeVerifier } = await startAuthorization(metadata.issuer, {
    metadata,
    clientInformation: client,
    redirectUrl: callbackUrl(gatewayUrl),
    scope,
    state,
    resource,
  }).catch(explain);
  await saveFlow(runtime, state, {
    user,
    place: ref,
    title,
    page,
    gatewayUrl,
    codeVerifier,
    authority: { metadata, client, resource, scope },
    authorizationUrl: authorizationUrl.href,
    ticketDigest: digestOf(ticket),
  });
  return { state, ticket };
}

async function exchangeCode(
  runtime: Pick<Runtime, 'config'>,
  http: Sender,
  flow: Flow,
  answer: URLSearchParams,
): Promise<Tokens> {
  const { metadata, resource, client: clientInformation } = flow.authority;
  const iss = answer.get('iss') ?? undefined;
  const authorizationCode = answer.get('code');
  const issParameterSupported = metadata.authorization_response_iss_parameter_supported === true;
  // The issuer is checked first, even when the answer is an error.
  validateAuthorizationResponseIssuer({ iss, expectedIssuer: metadata.issuer, issParameterSupported });
  if (!authorizationCode) {
    const code = describeCode(answer.get('error'));
    throw new GatewayError(
      'forbidden',
      code === 'access_denied' ? 'Access was not given.' : `The provider answered ${code}.`,
    );
  }
  const tokens = await exchangeAuthorization(metadata.issuer, {
    metadata,
    clientInformation,
    authorizationCode,
    iss,
    resource,
    codeVerifier: flow.codeVerifier,
    redirectUri: callbackUrl(flow.gatewayUrl),
    fetchFn: createOAuthFetch(http, runtime.config.limits.connectTimeoutMs),
  });
  return toTokens(tokens);
}

/** `answer` is the query that the provider sent the browser back with. That browser must have shown the ticket. */
export async function finishSignIn(
  runtime: Pick<Runtime, 'config' | 'store' | 'bus'>,
  http: Sender,
  flow: Flow,
  answer: URLSearchParams,
): Promise<void> {
  const { place: ref, user, authority } = flow;
  const tokens = await exchangeCode(runtime, http, flow, answer).catch(async (error: unknown) => {
    if (isUnknownClient(error)) await forgetClient(runtime, ref, authority.client.client_id);
    throw explainOAuthFailure(`Signing in to ${flow.title}`, error);
  });
  if (!(await isStillValid(runtime, answer.get('state') ?? '', flow))) {
    throw new GatewayError('conflict', 'This sign-in was called off. Start it again.');
  }
  await saveCredential(runtime, ref, user, { ...tokens, authority });
}
