import type { OAuthClientMetadata } from '@modelcontextprotocol/client';

/** How the gateway describes itself to providers. */
export function describeClient(gatewayUrl: string): OAuthClientMetadata {
  return {
    client_name: 'Toolbay',
    redirect_uris: [callbackUrl(gatewayUrl)],
    grant_types: ['authorization_code', 'refresh_token'],
    response_types: ['code'],
    token_endpoint_auth_method: 'none',
    application_type: gatewayUrl.startsWith('https:') ? 'web' : 'native',
  };
}

export function callbackUrl(gatewayUrl: string): string {
  return `${gatewayUrl}/oauth/callback`;
}

/** Where the gateway's client metadata document is, which is also its client id. */
export function clientDocumentUrl(gatewayUrl: string): string {
  return `${gatewayUrl}/oauth/client.json`;
}
