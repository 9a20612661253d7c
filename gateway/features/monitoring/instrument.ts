import type { Context } from 'hono';
import type { JsonObject } from '../../../core/json.js';
import type { ToolEntry } from '../../catalog/view.js';
import { GatewayError } from '../../kernel/errors.js';
import type { Reply } from '../../protocol/messages.js';

export interface CallInfo {
  /** Undefined for a name that is no tool's. */
  readonly entry: ToolEntry | undefined;
  readonly params: JsonObject;
}

/** Something that watches requests and calls. With none configured, neither path pays for them. */
export interface Instrument {
  aroundRequest(c: Context, run: () => Promise<Response>): Promise<Response>;
  /** `run` takes the params to send on, to which an instrument may add. */
  aroundCall<Done extends Reply>(call: CallInfo, run: (params: JsonObject) => Promise<Done>): Promise<Done>;
}

/** A word from a small, fixed set for how a call ended. */
export function outcomeOf(reply: Reply): string {
  if (reply.error) return 'upstream_error';
  return reply.result.isError ? 'tool_error' : 'ok';
}

export function outcomeOfFailure(error: unknown): string {
  return error instanceof GatewayError ? error.code : 'internal';
}
