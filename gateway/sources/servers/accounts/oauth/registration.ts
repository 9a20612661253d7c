import {
  type AuthorizationServerMetadata,
  type FetchLike,
  type OAuthClientInformationMixed,
  registerClient,
} from '@modelcontextprotocol/client';
import { GatewayError, quote } from '../../../../kernel/errors.js';
import type { Runtime } from '../../../../runtime.js';
import type { AccountServer, ServerPlace } from '../account-server.js';
import { Slot } from '../records.js';
import { callbackUrl, clientDocumentUrl, describeClient } from './client-document.js';

const YOUNG_MS = 60_000;

export interface ClientRequest {
  readonly metadata: AuthorizationServerMetadata;
  readonly gatewayUrl: string;
  readonly fetchFn: FetchLike;
  /** The user's last try never came back. A provider that has forgotten a client says so only on its own page. */
  readonly isRetry: boolean;
}

export function configuredClient({ config: { oauth } }: AccountServer): OAuthClientInformationMixed | undefined {
  if (typeof oauth !== 'object' || !oauth.clientId) return undefined;
  return { client_id: oauth.clientId, client_secret: oauth.clientSecret };
}

/** A configured client belongs to the provider that it was first used with, whatever the server names later. */
async function pin({ runtime, place, config }: AccountServer, client_id: string, issuer: string): Promise<void> {
  if (typeof config.oauth === 'object' && config.oauth.issuer) return;
  const slot = new Slot(runtime, place, 'client');
  const known = (await slot.read())?.value;
  if (known?.client.client_id !== client_id) await slot.write({ issuer, client: { client_id } });
  else if (known.issuer !== issuer) {
    const advice = 'If that is right, name it in the server\'s "oauth.issuer".';
    throw new GatewayError('upstream_failed', `The server now names another provider, ${quote(issuer)}. ${advice}`);
  }
}

function register(server: AccountServer, request: ClientRequest): Promise<OAuthClientInformationMixed> {
  const { metadata, gatewayUrl, fetchFn, isRetry } = request;
  const { issuer, token_endpoint_auth_methods_supported: methods } = metadata;
  const redirectUri = callbackUrl(gatewayUrl);
  const slot = new Slot(server.runtime, server.place, 'client');
  return slot.withLock(async () => {
    const known = (await slot.read())?.value;
    if (known?.issuer === issuer && known.redirectUri === redirectUri) {
      const hasExpired = (known.client.client_secret_expires_at || Infinity) * 1000 < Date.now();
      if (!hasExpired && (!isRetry || Date.now() - (known.registeredAt ?? 0) < YOUNG_MS)) return known.client;
    }
    const clientMetadata = describeClient(gatewayUrl, methods);
    const client = await registerClient(issuer, { metadata, clientMetadata, fetchFn });
    await slot.write({ issuer, client, redirectUri, registeredAt: Date.now() });
    return client;
  });
}

/** The client that the gateway is to a provider: the configured one, its metadata document, or one that it registers. */
export async function findClient(server: AccountServer, request: ClientRequest): Promise<OAuthClientInformationMixed> {
  const { metadata } = request;
  const { oauth } = server.config;
  const configured = configuredClient(server);
  if (configured) {
    await pin(server, configured.client_id, metadata.issuer);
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
export async function forgetClient(runtime: Runtime, place: ServerPlace, clientId: string): Promise<void> {
  const slot = new Slot(runtime, place, 'client');
  const known = await slot.read();
  if (known?.value.registeredAt && known.value.client.client_id === clientId) await slot.remove(known.version);
}
