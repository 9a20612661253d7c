import type { ServerResponse } from 'node:http';
import type { Context } from 'hono';
import { Cancellation } from '../sources/cancellation.js';

/** Calls `listener` if the client goes away before it has the whole response. */
export function onDisconnect(c: Context, listener: () => void): void {
  // Node's own response tells the same as the request's signal, at a fraction of the cost.
  const outgoing = (c.env as { outgoing?: ServerResponse } | undefined)?.outgoing;
  if (outgoing ? outgoing.destroyed : c.req.raw.signal.aborted) listener();
  else if (outgoing) outgoing.once('close', () => outgoing.writableEnded || listener());
  else c.req.raw.signal.addEventListener('abort', listener, { once: true });
}

/** Cancelled if the client goes away. */
export function cancellationOf(c: Context): Cancellation {
  const cancellation = new Cancellation();
  onDisconnect(c, () => cancellation.cancel());
  return cancellation;
}
