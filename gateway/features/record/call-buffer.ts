import type { PendingCall } from './call-writer.js';

const MAX_CALLS = 50_000;
const MAX_ARGUMENT_CHARACTERS = 4_000_000;
/** Only an outage fills the buffer this far. From here on each user gets the same small share of the rest. */
const RESERVE_FROM = 40_000;
const RESERVE_PER_USER = 100;
/** Calls that run are held to `limits.callsPerSecond`, but nothing slows those that are refused. */
const REFUSALS_PER_MINUTE = 1000;

function increment(counts: Map<string, number>, user: string): number {
  const count = (counts.get(user) ?? 0) + 1;
  counts.set(user, count);
  return count;
}

/** The calls that wait for the next write. Its limits keep one busy user from pushing out the calls of others. */
export class CallBuffer {
  private calls: PendingCall[] = [];
  private argumentCharacters = 0;
  private readonly inReserve = new Map<string, number>();
  private readonly refusals = new Map<string, number>();
  private minuteEndsAt = 0;

  get size(): number {
    return this.calls.length;
  }

  get isHalfFull(): boolean {
    return this.size * 2 > MAX_CALLS || this.argumentCharacters * 2 > MAX_ARGUMENT_CHARACTERS;
  }

  /** False when the call is over a limit. If only its arguments do not fit, they are cut to nothing. */
  add(call: PendingCall): boolean {
    if (call.outcome === 'refused' && this.countRefusal(call) > REFUSALS_PER_MINUTE) return false;
    if (this.size === MAX_CALLS) return false;
    if (this.size >= RESERVE_FROM && increment(this.inReserve, call.user) > RESERVE_PER_USER) return false;
    if (call.arguments !== undefined) {
      this.argumentCharacters += call.arguments.length;
      if (this.argumentCharacters > MAX_ARGUMENT_CHARACTERS) call.arguments = '…';
    }
    this.calls.push(call);
    return true;
  }

  takeAll(): PendingCall[] {
    const { calls } = this;
    this.calls = [];
    this.argumentCharacters = 0;
    this.inReserve.clear();
    return calls;
  }

  private countRefusal({ user, endedAt: now }: PendingCall): number {
    // The second test is for a clock that was set back.
    if (now >= this.minuteEndsAt || now < this.minuteEndsAt - 60_000) {
      this.refusals.clear();
      this.minuteEndsAt = now + 60_000;
    }
    return increment(this.refusals, user);
  }
}
