import type { ToolChange } from '../../../core/change-wire.js';

export type ChangeAcceptEvent = CustomEvent<{ change: ToolChange }>;
export type ChangeAcceptedEvent = CustomEvent<{ change: ToolChange }>;

declare module '../../events.js' {
  interface ToolbayEvents {
    'change-accept': ChangeAcceptEvent;
    'change-accepted': ChangeAcceptedEvent;
  }
}
