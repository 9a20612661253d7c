import { type ClientOptions, gatewayUrl } from '../../client/transport.js';
import { type GatewayStore, gatewayStore } from '../../state/gateway-store.js';
import { type PageConnection, SharedPage, type SharingOptions } from './shared-page.js';
import type { NOTICE_STRINGS } from './strings.js';

export interface PageOptions extends SharingOptions, Pick<ClientOptions, 'gateway' | 'token' | 'getToken'> {
  /** Replacements for the words of the notice, by key. */
  strings?: Partial<typeof NOTICE_STRINGS>;
}

/** Publishes this page's tools to its user's catalog, and runs the calls that the gateway forwards. */
export function connectPage({ gateway, token, getToken, strings, ...sharing }: PageOptions): PageConnection {
  if (!gateway) throw new TypeError('connectPage needs "gateway", the address of a Toolbay gateway.');
  const store = gatewayStore({ gateway: gatewayUrl(gateway).href, token, getToken });
  return new SharedPage(store as GatewayStore, sharing, { strings: () => strings });
}
