import type { OAuthClientMetadata } from '@modelcontextprotocol/client';

const AUTH_METHODS = ['none', 'client_secret_basic', 'client_secret_post'];

/** How the gateway describes itself to providers. `methods` are those that a provider accepts at its token endpoint. */
export function describeClient(gatewayUrl: string, methods: readonly string[] = ['none']): OAuthClientMetadata {
  return {
    client_name: 'Toolbay',
    redirect_uris: [callbackUrl(gatewayUrl)],
    grant_types: ['authorization_code', 'refresh_token'],
    response_types: ['code'],
    token_endpoint_auth_method: AUTH_METHODS.find((name) => methods.includes(name)),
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
