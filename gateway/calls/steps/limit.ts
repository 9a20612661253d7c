import { TickBatch } from '../../kernel/tick-batch.js';
import type { CallStep } from '../call.js';
import type { RunningCalls } from '../running-calls.js';

/** Counts the call against its user's limits. The waits of later steps count too, and end when it is cancelled. */
export function limit(running: RunningCalls): CallStep {
  const batch = new TickBatch();
  return (call, next) =>
    running.track(call.context, async () => {
      call.context.onAccepted?.();
      const reply = await next(call);
      if (running.size > 1) await batch.end();
      return reply;
    });
}
