import type { JsonObject } from '../../../core/json.js';

/** `value` is undefined while what was typed cannot be read as JSON. */
export type ArgumentsChangeEvent = CustomEvent<{ value: JsonObject | undefined; valid: boolean }>;

declare module '../../events.js' {
  interface ToolbayEvents {
    'arguments-change': ArgumentsChangeEvent;
  }
}
