import type { TokenInfo } from '../../../core/wire.js';
import type { TokenInput } from '../../client/create-client.js';

export type TokenCreateEvent = CustomEvent<{ token: TokenInput }>;
export type TokenRevokeEvent = CustomEvent<{ token: TokenInfo }>;

declare module '../../events.js' {
  interface ToolbayEvents {
    'token-create': TokenCreateEvent;
    'token-revoke': TokenRevokeEvent;
  }
}
