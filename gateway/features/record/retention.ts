import type { Config } from '../../config/types.js';
import type { Runtime } from '../../runtime.js';
import { Maintenance } from '../../store/maintenance.js';
import type { ArgumentCipher } from './argument-cipher.js';
import type { CallStore } from './call-store.js';

/** Counting the calls means reading a whole index, so that waits until they may have grown by this share of the limit. */
const SLACK = 0.05;

/** Calls that ended before this whole second are no longer kept. */
export function oldestKeptTime({ days }: Config['record']): number {
  return (Math.floor(Date.now() / 1000) - days * 86_400) * 1000;
}

/** Removes the calls that are too old or too many, at the start and then every minute. */
export class Retention {
  readonly maintenance: Maintenance;
  /** How many calls were written since they were last counted. */
  added = 0;
  private limitApplied?: number;

  constructor(
    private readonly runtime: Pick<Runtime, 'config' | 'log'>,
    private readonly calls: CallStore,
    private readonly cipher: ArgumentCipher,
  ) {
    this.maintenance = new Maintenance(runtime.log);
    void this.maintenance.start([(signal) => this.removeOld(signal), (signal) => this.removeExcess(signal)]);
  }

  private async removeOld(signal: AbortSignal): Promise<void> {
    const time = oldestKeptTime(this.runtime.config.record);
    await this.calls.removeBefore(time, signal);
    await this.cipher.removeKeysBefore(time);
  }

  private async removeExcess(signal: AbortSignal): Promise<void> {
    const { added, runtime } = this;
    const { maxCalls } = runtime.config.record;
    if (this.limitApplied === maxCalls && added < maxCalls * SLACK) return;
    await this.calls.keepNewest(maxCalls, signal);
    this.limitApplied = maxCalls;
    this.added -= added;
  }
}
