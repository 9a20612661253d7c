import {
  type AuthorizationServerMetadata,
  type FetchLike,
  type OAuthClientInformationMixed,
  registerClient,
} from '@modelcontextprotocol/client';
import { GatewayError, quote } from '../../../../kernel/errors.js';
import type { AccountServer, ServerRef } from '../account-server.js';
import { VaultRecord, type WithStore } from '../records.js';
import { callbackUrl, clientDocumentUrl, describeClient } from './client-document.js';

/** A retry does not replace a client that was registered less than this long ago. */
const MIN_CLIENT_AGE_MS = 60_000;

interface ClientRequest {
  readonly metadata: AuthorizationServerMetadata;
  readonly gatewayUrl: string;
  readonly fetchFn: FetchLike;
  /** The user's last sign-in was never finished. A provider that has forgotten a client says so only on its own page. */
  readonly isRetry: boolean;
}

export function configuredClient({ config: { oauth } }: AccountServer): OAuthClientInformationMixed | undefined {
  if (typeof oauth !== 'object' || !oauth.clientId) return undefined;
  return { client_id: oauth.clientId, client_secret: oauth.clientSecret };
}

/** A configured client belongs to the provider that it was first used with, whatever the server names later. */
async function pinIssuer({ runtime, ref, config }: AccountServer, client_id: string, issuer: string): Promise<void> {
  if (typeof config.oauth === 'object' && config.oauth.issuer) return;
  const record = new VaultRecord(runtime, ref, 'client');
  const known = (await record.read())?.value;
  if (known?.client.client_id !== client_id) await record.write({ issuer, client: { client_id } });
  else if (known.issuer !== issuer) {
    const advice = 'If that is right, name it in the server\'s "oauth.issuer".';
    throw new GatewayError('upstream_failed', `The server now names another provider, ${quote(issuer)}. ${advice}`);
  }
}

function register(server: AccountServer, request: ClientRequest): Promise<OAuthClientInformationMixed> {
  const { metadata, gatewayUrl, fetchFn, isRetry } = request;
  const { issuer, token_endpoint_auth_methods_supported: methods } = metadata;
  const redirectUri = callbackUrl(gatewayUrl);
  const record = new VaultRecord(server.runtime, server.ref, 'client');
  return record.withLock(async () => {
    const known = (await record.read())?.value;
    if (known?.issuer === issuer && known.redirectUri === redirectUri) {
      const hasExpired = (known.client.client_secret_expires_at || Infinity) * 1000 < Date.now();
      if (!hasExpired && (!isRetry || Date.now() - (known.registeredAt ?? 0) < MIN_CLIENT_AGE_MS)) return known.client;
    }
    const clientMetadata = describeClient(gatewayUrl, methods);
    const client = await registerClient(issuer, { metadata, clientMetadata, fetchFn });
    await record.write({ issuer, client, redirectUri, registeredAt: Date.now() });
    return client;
  });
}

/** The gateway's OAuth client at a provider: the configured one, its metadata document, or one that it registers. */
export async function findClient(server: AccountServer, request: ClientRequest): Promise<OAuthClientInformationMixed> {
  const { metadata } = request;
  const { oauth } = server.config;
  const configured = configuredClient(server);
  if (configured) {
    await pinIssuer(server, configured.client_id, metadata.issuer);
    return configured;
  }
  const { publicUrl } = server.runtime.config;
  const mayUseDocument = publicUrl?.startsWith('https:') && !(typeof oauth === 'object' && oauth.register);
  if (publicUrl && mayUseDocument && metadata.client_id_metadata_document_supported) {
    return { client_id: clientDocumentUrl(publicUrl) };
  }
  if (metadata.registration_endpoint) return register(server, request);
  throw new GatewayError(
    'upstream_failed',
    `Its provider takes only clients that it knows. Register ${callbackUrl(request.gatewayUrl)} with it, and give the server an "oauth.clientId".`,
  );
}

/** For a client that its provider no longer knows. */
export async function forgetClient(runtime: WithStore, ref: ServerRef, clientId: string): Promise<void> {
  const record = new VaultRecord(runtime, ref, 'client');
  const known = await record.read();
  if (known?.value.registeredAt && known.value.client.client_id === clientId) await record.remove(known.version);
}
