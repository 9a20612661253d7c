import {
  type AuthorizationServerMetadata,
  checkResourceAllowed,
  discoverAuthorizationServerMetadata,
  discoverOAuthProtectedResourceMetadata,
  type FetchLike,
} from '@modelcontextprotocol/client';
import type { JsonObject } from '../../../../../core/json.js';
import { GatewayError, quote } from '../../../../kernel/errors.js';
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

const unusable = (cause: string): GatewayError => new GatewayError('upstream_failed', cause);

function checkProvider(metadata: AuthorizationServerMetadata): void {
  const { authorization_endpoint: page, token_endpoint: tokens, registration_endpoint: registration } = metadata;
  if (![page, tokens, registration ?? tokens].every(isSecure)) throw unusable('Its provider does not use HTTPS.');
  if (!metadata.code_challenge_methods_supported?.includes('S256')) {
    throw unusable('Its provider does not offer PKCE with S256, which MCP requires.');
  }
}

/** Kept with each user's tokens. The SDK drops some of these from an OpenID provider's document. */
const USED_METADATA = [
  'issuer',
  'authorization_endpoint',
  'token_endpoint',
  'registration_endpoint',
  'revocation_endpoint',
  'response_types_supported',
  'scopes_supported',
  'code_challenge_methods_supported',
  'token_endpoint_auth_methods_supported',
  'authorization_response_iss_parameter_supported',
  'client_id_metadata_document_supported',
];

async function readMetadata(issuer: string, fetchFn: FetchLike): Promise<AuthorizationServerMetadata | undefined> {
  let last: Response | undefined;
  const checked = await discoverAuthorizationServerMetadata(issuer, {
    async fetchFn(url, init) {
      last = await fetchFn(url, init);
      return last.clone();
    },
  });
  if (!checked) return undefined;
  const whole: JsonObject = { ...((await last?.json()) as JsonObject), ...checked };
  return Object.fromEntries(USED_METADATA.map((key) => [key, whole[key]])) as AuthorizationServerMetadata;
}

/** Finds a server's provider. Undefined when it names none. */
export async function discover(
  { config }: Pick<AccountServer, 'config'>,
  challenge: string | undefined,
  fetchFn: FetchLike,
): Promise<Discovered | undefined> {
  // A query may hold a key, which the provider must not see.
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
    throw unusable('The server asks for a token that is meant for another address.');
  }
  const offered = described?.authorization_servers ?? [];
  const issuer = (typeof config.oauth === 'object' && config.oauth.issuer) || (offered[0] ?? origin);
  if (!isSecure(issuer)) {
    if (offered.length === 0) return undefined;
    throw unusable('Its provider does not use HTTPS.');
  }
  const metadata = await readMetadata(issuer, fetchFn).catch((error: unknown) => {
    // Many servers answer every path with a page.
    if (issuer !== origin || described || error instanceof TypeError) throw error;
  });
  if (!metadata && offered.length > 0) throw unusable(`Its provider ${quote(issuer)} publishes no OAuth metadata.`);
  if (!metadata) return undefined;
  checkProvider(metadata);
  return { metadata, resource, scope: challengeParam(challenge, 'scope') || described?.scopes_supported?.join(' ') };
}
