import type { Runtime } from '../../runtime.js';
import { Upkeep } from '../../store/upkeep.js';
import type { ArgumentSeals } from './argument-seals.js';

/** Counting the record means reading all of it, so that waits until it may have grown by this share of its limit. */
const SLACK = 0.05;

/** The first second of which calls are still kept. */
export function oldestKeptSecond({ config }: Runtime): number {
  return Math.floor(Date.now() / 1000) - config.record.days * 86_400;
}

/** Removes what is too old or too much, at the start and then every minute. */
export class Retention {
  private readonly upkeep: Upkeep;
  private added = 0;
  private limitApplied?: number;

  constructor(
    private readonly runtime: Runtime,
    private readonly seals: ArgumentSeals,
  ) {
    this.upkeep = new Upkeep(runtime.log);
    void this.upkeep.start([(signal) => this.removeOld(signal), (signal) => this.removeExcess(signal)]);
  }

  noteAdded(calls: number): void {
    this.added += calls;
  }

  stop(): Promise<void> {
    return this.upkeep.stop();
  }

  private async removeOld(signal: AbortSignal): Promise<void> {
    const second = oldestKeptSecond(this.runtime);
    await this.runtime.store.calls.removeBefore(second, signal);
    await this.seals.removeBefore(second);
  }

  private async removeExcess(signal: AbortSignal): Promise<void> {
    const { added, runtime } = this;
    const { maxCalls } = runtime.config.record;
    if (this.limitApplied === maxCalls && added < maxCalls * SLACK) return;
    await runtime.store.calls.keepNewest(maxCalls, signal);
    this.limitApplied = maxCalls;
    this.added -= added;
  }
}
