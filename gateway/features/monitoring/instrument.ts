import type { CallStep } from '../../calls/call.js';
import type { RequestObserver } from '../../http/request-guard.js';
import { GatewayError } from '../../kernel/errors.js';
import type { Reply } from '../../protocol/messages.js';

/** Something that watches requests and tool calls. With none configured, neither path pays for them. */
export interface Instrument {
  readonly observeRequest: RequestObserver;
  readonly observeCall: CallStep;
}

/** A word from a small, fixed set for how a call ended. */
export function outcomeOf(reply: Reply): string {
  if (reply.error) return 'upstream_error';
  return reply.result.isError ? 'tool_error' : 'ok';
}

export function outcomeOfFailure(error: unknown): string {
  return error instanceof GatewayError ? error.code : 'internal';
}
