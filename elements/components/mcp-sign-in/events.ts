import type { Group } from '../../../core/wire.js';

export type ServerSignInEvent = CustomEvent<{ server: string; group: Group }>;
export type ServerSignOutEvent = CustomEvent<{ server: string; group: Group }>;

declare module '../../events.js' {
  interface ToolbayEvents {
    'server-sign-in': ServerSignInEvent;
    'server-sign-out': ServerSignOutEvent;
  }
}
