import type { CallOutcome } from '../../core/activity-wire.js';
import { GatewayError } from '../kernel/errors.js';
import type { Reply } from '../protocol/messages.js';

/** How a call ended, in words from small, fixed sets. */
export interface Outcome {
  outcome: CallOutcome;
  cause: string | null;
}

export function outcomeOfReply({ result }: Reply): Outcome {
  if (!result) return { outcome: 'failed', cause: 'upstream_error' };
  return result.isError ? { outcome: 'failed', cause: 'tool_error' } : { outcome: 'ok', cause: null };
}

export function outcomeOfError(error: unknown): Outcome {
  if (!(error instanceof GatewayError)) return { outcome: 'failed', cause: 'internal' };
  if (error.code === 'cancelled') return { outcome: 'cancelled', cause: null };
  return { outcome: error.status < 500 ? 'refused' : 'failed', cause: error.code };
}

export const labelOf = ({ outcome, cause }: Outcome): string => cause ?? outcome;
