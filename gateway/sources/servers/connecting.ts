import { GatewayError } from '../../kernel/errors.js';
import { settlesWithin } from '../../kernel/timing.js';
import type { Cancellation } from '../cancellation.js';

/** Waits for a server on behalf of a caller, who may give up before it is ready. The connecting goes on. */
export function waitWhileConnecting<Value>(
  connecting: Promise<Value>,
  cancellation: Cancellation,
  timeoutMs: number,
): Promise<Value> {
  return new Promise((resolve, reject) => {
    connecting.then(resolve, reject);
    cancellation.onCancel(() => reject(new GatewayError('cancelled', 'The call was cancelled.')));
    void settlesWithin(connecting, timeoutMs).then((inTime) => {
      if (!inTime) reject(new GatewayError('upstream_timeout', 'The server is still being connected to.'));
    });
  });
}
