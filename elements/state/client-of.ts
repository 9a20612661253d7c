import { type Client, createClient } from '../client/create-client.js';
import type { GetToken } from '../client/transport.js';
import type { GatewayStore } from './gateway-store.js';
import type { ToolStore } from './tool-store.js';

const clients = new WeakMap<ToolStore, Client>();

/** The whole API of the gateway behind a store; undefined for a store with no gateway. Not part of the picker. */
export function clientOf(store: ToolStore | undefined): Client | undefined {
  if (!store) return undefined;
  if ('callTool' in store) return store as Client;
  if (!clients.has(store) && 'adopt' in store) {
    const { options } = store as GatewayStore;
    // Looked up at each use, because the store may adopt a newer function.
    const getToken: GetToken = (request) => options.getToken?.(request);
    clients.set(store, createClient({ ...options, getToken: options.getToken && getToken }));
  }
  return clients.get(store);
}
