import { isOutage, messageOf } from '../kernel/errors.js';
import { KeyedMutex } from '../kernel/keyed-mutex.js';
import type { Log } from '../kernel/log.js';

const PAUSE_MS = 60_000;

export type Chore = (signal: AbortSignal) => Promise<void>;

/** What a running gateway does for its database every minute. */
export class Upkeep {
  private chores: readonly Chore[] = [];
  private readonly stopping = new AbortController();
  private readonly turns = new KeyedMutex();
  private timer?: NodeJS.Timeout;

  constructor(private readonly log: Log) {}

  /** Resolves after the first round. */
  start(chores: readonly Chore[]): Promise<void> {
    this.chores = chores;
    this.timer = setInterval(() => this.run(), PAUSE_MS).unref();
    return this.run();
  }

  /** Never rejects. What fails is done in the next round. */
  run(): Promise<void> {
    const { signal } = this.stopping;
    return this.turns.take('', async () => {
      for (const chore of this.chores) {
        if (signal.aborted) return;
        await chore(signal).catch((error: unknown) => {
          if (!signal.aborted)
            this.log(isOutage(error) ? 'warn' : 'error', 'Tidying the database failed', { error: messageOf(error) });
        });
      }
    });
  }

  stop(): Promise<void> {
    clearInterval(this.timer);
    this.stopping.abort();
    return this.run();
  }
}
