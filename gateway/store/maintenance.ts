import { Semaphore } from '../../core/queue.js';
import { isOutage, messageOf } from '../kernel/errors.js';
import type { Log } from '../kernel/log.js';

const INTERVAL_MS = 60_000;

export type MaintenanceTask = (signal: AbortSignal) => PromiseLike<unknown>;

/** Runs clean-up tasks on the database, one after another, every minute. */
export class Maintenance {
  private tasks: readonly MaintenanceTask[] = [];
  private readonly stopping = new AbortController();
  private readonly mutex = new Semaphore(1);
  private timer?: NodeJS.Timeout;

  constructor(private readonly log: Log) {}

  /** Resolves after the first round. */
  start(tasks: readonly MaintenanceTask[]): Promise<void> {
    this.tasks = tasks;
    this.timer = setInterval(() => this.run(), INTERVAL_MS).unref();
    return this.run();
  }

  /** Never rejects. A task that fails is logged, and runs again in the next round. */
  run(): Promise<void> {
    const { signal } = this.stopping;
    return this.mutex.run(async () => {
      for (const task of this.tasks) {
        try {
          if (!signal.aborted) await task(signal);
        } catch (error) {
          if (signal.aborted) return;
          this.log(isOutage(error) ? 'warn' : 'error', 'Tidying the database failed', { error: messageOf(error) });
        }
      }
    });
  }

  /** Resolves once the running task has ended. */
  stop(): Promise<void> {
    clearInterval(this.timer);
    this.stopping.abort();
    return this.run();
  }
}
