import type { AskChange } from '../../../core/approval-wire.js';

export type AskChangeEvent = CustomEvent<AskChange>;

declare module '../../events.js' {
  interface ToolbayEvents {
    'ask-change': AskChangeEvent;
  }
}
