import type { CallOutcome } from '../../../core/activity-wire.js';
import { GatewayError } from '../../kernel/errors.js';
import type { Reply } from '../../protocol/messages.js';

/** An outcome and its cause, with a tab between them. */
export type Ending = `${CallOutcome}\t${string}`;

export function endingOf({ result }: Reply): Ending {
  if (!result) return 'failed\tupstream_error';
  return result.isError ? 'failed\ttool_error' : 'ok\t';
}

export function endingOfFailure(error: unknown): Ending {
  if (!(error instanceof GatewayError)) return 'failed\tinternal';
  if (error.code === 'cancelled') return 'cancelled\t';
  return `${error.status < 500 ? 'refused' : 'failed'}\t${error.code}`;
}
