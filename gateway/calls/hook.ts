import type { ToolAnnotations } from '../../core/create-tool.js';
import type { JsonObject } from '../../core/json.js';
import type { Caller } from '../../core/scopes.js';
import type { ToolResult } from '../../core/wire.js';

/** A tool call that is switched on and within the user's limits, and has not been approved or run yet. */
export interface HookCall {
  readonly caller: Caller;
  readonly tool: {
    /** As the caller knows it, such as `github__create_issue`. */
    readonly name: string;
    /** Its group's id, such as `mcp:github`. */
    readonly group: string;
    /** As its source knows it, such as `create_issue`. */
    readonly originalName: string;
    /** What its source claims. Nothing checks these hints. */
    readonly annotations: ToolAnnotations;
  };
  readonly arguments: JsonObject;
  /** Aborted when the call is cancelled. */
  readonly signal: AbortSignal;
}

/**
 * Runs around every tool call. `next` continues the call, with other arguments if it is given any, and resolves to the
 * tool's result. Return a result to answer the call, or throw to refuse it with the error's message.
 *
 * @example
 * const german: Hook = (call, next) => next({ ...call.arguments, locale: 'de' });
 */
export type Hook = (
  call: HookCall,
  next: (args?: JsonObject) => Promise<ToolResult>,
) => ToolResult | Promise<ToolResult>;
