import { GatewayError } from '../../kernel/errors.js';
import type { Reply } from '../../protocol/messages.js';
import type { CallRow } from './schema.js';

export type Outcome = Pick<CallRow, 'outcome' | 'cause'>;

export function outcomeOfReply({ result }: Reply): Outcome {
  if (!result) return { outcome: 'failed', cause: 'upstream_error' };
  return result.isError ? { outcome: 'failed', cause: 'tool_error' } : { outcome: 'ok', cause: null };
}

export function outcomeOfError(error: unknown): Outcome {
  if (!(error instanceof GatewayError)) return { outcome: 'failed', cause: 'internal' };
  if (error.code === 'cancelled') return { outcome: 'cancelled', cause: null };
  return { outcome: error.status < 500 ? 'refused' : 'failed', cause: error.code };
}
