import type { Principal } from '../auth/principal.js';
import { InFlight } from '../kernel/in-flight.js';
import { settlesWithin } from '../kernel/timing.js';
import type { Cancellation } from '../sources/cancellation.js';
import type { CallLimits } from './call-limits.js';

/** How long a shutdown waits for the calls that it has cancelled, so that their callers get an answer. */
const CANCEL_WAIT_MS = 1000;

export interface Running {
  readonly caller: Principal;
  readonly cancellation?: Cancellation;
}

/** The work that callers are waiting for on this replica: calls, searches, sign-ins and requests to the model. */
export class RunningCalls {
  /** When one last ended. */
  usedAt = Date.now();
  private readonly running = new InFlight<number, Running>();
  private started = 0;
  private onIdle?: () => void;

  constructor(private readonly limits: CallLimits) {}

  get size(): number {
    return this.running.size;
  }

  get callers(): Principal[] {
    return [...this.running.values()].map(({ caller }) => caller);
  }

  /** Runs the work, unless that would take its user past their limits. */
  async track<Result>(running: Running, work: () => Promise<Result>): Promise<Result> {
    const { user } = running.caller;
    this.limits.acquire(user);
    const number = this.started++;
    this.running.set(number, running);
    try {
      return await work();
    } finally {
      this.limits.release(user);
      this.running.delete(number);
      this.usedAt = Date.now();
      if (this.running.size === 0) this.onIdle?.();
    }
  }

  cancelWhere(applies: (caller: Principal) => boolean): void {
    for (const { caller, cancellation } of this.running.values()) if (applies(caller)) cancellation?.cancel();
  }

  /** Waits up to `ms` for the running calls and those that start before `lastStart` resolves, then cancels the rest. */
  async drain(lastStart: Promise<void>, ms: number): Promise<void> {
    const untilIdle = (): Promise<void> =>
      new Promise((resolve) => {
        this.onIdle = resolve;
        if (this.running.size === 0) resolve();
      });
    await settlesWithin(lastStart.then(untilIdle), ms);
    this.cancelWhere(() => true);
    await settlesWithin(untilIdle(), CANCEL_WAIT_MS);
    // Their answers are written in the next turn of the event loop.
    await new Promise(setImmediate);
  }
}
