import type { ServerInfo, ServerInput } from '../../../core/wire.js';

export type ServerAddEvent = CustomEvent<{ server: Omit<ServerInput, 'headers'> }>;
export type ServerRemoveEvent = CustomEvent<{ server: ServerInfo }>;
export type ServerReconnectEvent = CustomEvent<{ server: ServerInfo }>;

declare module '../../events.js' {
  interface ToolbayEvents {
    'server-add': ServerAddEvent;
    'server-remove': ServerRemoveEvent;
    'server-reconnect': ServerReconnectEvent;
  }
}
