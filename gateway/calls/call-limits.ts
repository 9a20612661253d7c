import { GatewayError } from '../kernel/errors.js';
import type { Runtime } from '../runtime.js';

interface Allowance {
  inFlight: number;
  /** Calls that may start now. It refills at the rate, up to one second's worth. */
  credit: number;
  refilledAt: number;
}

const FORGET_EVERY_MS = 60_000;

function tooMany(message: string): GatewayError {
  return new GatewayError('too_many_requests', message, { headers: { 'retry-after': '1' } });
}

/** How many calls each user may start and have running, on this replica. */
export class CallLimits {
  private readonly byUser = new Map<string, Allowance>();
  private forgottenAt = Date.now();

  constructor(private readonly runtime: Pick<Runtime, 'config'>) {}

  /** Counts a call in, or refuses it. */
  acquire(user: string): void {
    const { callsPerSecond, callsInFlight } = this.runtime.config.limits;
    const now = Date.now();
    if (now - this.forgottenAt > FORGET_EVERY_MS) this.forgetIdle(now);
    let allowance = this.byUser.get(user);
    if (!allowance) {
      allowance = { inFlight: 0, credit: callsPerSecond, refilledAt: now };
      this.byUser.set(user, allowance);
    }
    const earned = (Math.max(0, now - allowance.refilledAt) * callsPerSecond) / 1000;
    allowance.credit = Math.min(callsPerSecond, allowance.credit + earned);
    allowance.refilledAt = now;
    if (allowance.inFlight >= callsInFlight) {
      throw tooMany(`You have ${callsInFlight} calls running, which is the limit (limits.callsInFlight).`);
    }
    if (allowance.credit < 1) throw tooMany(`You may start ${callsPerSecond} calls a second (limits.callsPerSecond).`);
    allowance.credit--;
    allowance.inFlight++;
  }

  release(user: string): void {
    (this.byUser.get(user) as Allowance).inFlight--;
  }

  private forgetIdle(now: number): void {
    this.forgottenAt = now;
    for (const [user, { inFlight, refilledAt }] of this.byUser) {
      if (inFlight === 0 && now - refilledAt > 1000) this.byUser.delete(user);
    }
  }
}
