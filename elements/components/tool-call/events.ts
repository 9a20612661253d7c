import type { JsonObject } from '../../../core/json.js';
import type { ToolResult } from '../../../core/wire.js';

export type CallStartEvent = CustomEvent<{ tool: string; arguments: JsonObject }>;
export type CallCancelEvent = CustomEvent<{ tool: string }>;
/** A tool that ran and failed gives a `result` with `isError`; a call that was refused or lost gives an `error`. */
export type CallEndEvent = CustomEvent<{
  tool: string;
  status: 'done' | 'failed' | 'cancelled';
  duration: number;
  result?: ToolResult;
  error?: Error;
}>;

declare module '../../events.js' {
  interface ToolbayEvents {
    'call-start': CallStartEvent;
    'call-cancel': CallCancelEvent;
    'call-end': CallEndEvent;
  }
}
