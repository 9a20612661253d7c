import {
  type AuthorizationServerMetadata,
  checkResourceAllowed,
  discoverAuthorizationServerMetadata,
  discoverOAuthProtectedResourceMetadata,
  type FetchLike,
} from '@modelcontextprotocol/client';
import { GatewayError, quote } from '../../../errors.js';
import type { AccountServer } from '../account-server.js';
import { challengeParam } from '../challenge.js';

export interface Discovered {
  readonly metadata: AuthorizationServerMetadata;
  readonly resource: string;
  /** What the server says that a client should ask for. */
  readonly scope: string | undefined;
}

export function isSecure(address: string): boolean {
  if (!URL.canParse(address)) return false;
  const { protocol, hostname } = new URL(address);
  return protocol === 'https:' || (protocol === 'http:' && /^(?:localhost|127\.0\.0\.1|\[::1\])$/.test(hostname));
}

const unfit = (cause: string): GatewayError => new GatewayError('upstream_failed', cause);

function checkProvider(metadata: AuthorizationServerMetadata): void {
  const { authorization_endpoint: page, token_endpoint: tokens, registration_endpoint: registration } = metadata;
  if (![page, tokens, registration ?? tokens].every(isSecure)) throw unfit('Its provider does not use HTTPS.');
  if (!metadata.code_challenge_methods_supported?.includes('S256')) {
    throw unfit('Its provider does not offer PKCE with S256, which MCP requires.');
  }
}

/** Finds a server's provider. Undefined when it names none. */
export async function discover(
  { config }: AccountServer,
  challenge: string | undefined,
  fetchFn: FetchLike,
): Promise<Discovered | undefined> {
  // A query may hold a key, which is not the provider's to see.
  const { origin, pathname } = new URL(config.url);
  const own = origin + (pathname === '/' ? '' : pathname);
  const named = challengeParam(challenge, 'resource_metadata');
  const resourceMetadataUrl = named && /^https?:/i.test(named) && URL.canParse(named) ? named : undefined;
  const described = await discoverOAuthProtectedResourceMetadata(own, { resourceMetadataUrl }, fetchFn).catch(
    (error: unknown) => {
      // A server of 2025-03-26 has no such document, and is its own provider.
      if (resourceMetadataUrl || error instanceof TypeError) throw error;
    },
  );
  const resource = described?.resource ?? own;
  if (!checkResourceAllowed({ requestedResource: own, configuredResource: resource })) {
    throw unfit('The server asks for a token that is meant for another address.');
  }
  const offered = described?.authorization_servers ?? [];
  const issuer = (typeof config.oauth === 'object' && config.oauth.issuer) || (offered[0] ?? origin);
  if (!isSecure(issuer)) {
    if (offered.length === 0) return undefined;
    throw unfit('Its provider does not use HTTPS.');
  }
  const metadata = await discoverAuthorizationServerMetadata(issuer, { fetchFn }).catch((error: unknown) => {
    // Many servers answer every path with a page.
    if (issuer !== origin || described || error instanceof TypeError) throw error;
  });
  if (!metadata && offered.length > 0) throw unfit(`Its provider ${quote(issuer)} publishes no OAuth metadata.`);
  if (!metadata) return undefined;
  checkProvider(metadata);
  return { metadata, resource, scope: challengeParam(challenge, 'scope') || described?.scopes_supported?.join(' ') };
}
