const REFUSALS_PER_MINUTE = 1000;
const CALLS_IN_RESERVE = 100;

/** Keeps one busy user from pushing the calls of others out of the record. */
export class FairShare {
  private readonly refusals = new Map<string, number>();
  private minuteEndsAt = 0;
  private readonly inReserve = new Map<string, number>();

  /** Calls that run are held to `limits.callsPerSecond`, but nothing slows those that are refused. */
  takesRefusal(user: string, now: number): boolean {
    // The second test is for a clock that was set back.
    if (now >= this.minuteEndsAt || now < this.minuteEndsAt - 60_000) {
      this.refusals.clear();
      this.minuteEndsAt = now + 60_000;
    }
    return countUp(this.refusals, user) <= REFUSALS_PER_MINUTE;
  }

  /** The last part of the buffer, which only an outage reaches, is shared out in equal portions. */
  takesIntoReserve(user: string): boolean {
    return countUp(this.inReserve, user) <= CALLS_IN_RESERVE;
  }

  noteBufferEmptied(): void {
    this.inReserve.clear();
  }
}

function countUp(counts: Map<string, number>, user: string): number {
  const count = (counts.get(user) ?? 0) + 1;
  counts.set(user, count);
  return count;
}
