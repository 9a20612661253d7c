import { FLOW_LIFETIME_MS } from '../../sources/servers/accounts/oauth/flows.js';

/** Ties a sign-in to the browser that began it. With `Lax`, the browser sends it on the redirect from the provider. */
export function ticketCookie(
  gatewayUrl: string,
  state: string,
  maxAgeMs = FLOW_LIFETIME_MS,
): { name: string; attributes: string } {
  // With this prefix, no other host of the site can set it.
  const isSecure = gatewayUrl.startsWith('https:');
  return {
    name: `${isSecure ? '__Host-' : ''}toolbay-sign-in-${state.slice(0, 8)}`,
    attributes: `Path=/; Max-Age=${maxAgeMs / 1000}; SameSite=Lax${isSecure ? '; Secure' : ''}`,
  };
}
