import type { Worker } from 'node:worker_threads';
import { GatewayError } from '../../kernel/errors.js';
import { startThread } from '../../kernel/threads/start-thread.js';
import { describeDuration } from '../../kernel/timing.js';
import { UI_LIMITS } from './limits.js';
import type { Outcome, Task, WorkerMessage, WorkerSettings } from './worker/messages.js';

/** Lua stops itself at its time limit, unless it is inside one long C function. Then the thread is ended. */
const GRACE_MS = 1000;

interface Job {
  task: Task;
  signal?: AbortSignal;
  done(outcome: Outcome | undefined): void;
}

interface Listeners {
  /** Hears each outcome, before its task resolves. */
  onOutcome(outcome: Outcome): void;
  onFailure(reason: string): void;
}

/** A session's worker. It is given one task at a time, and watched. */
export class LuaThread {
  private readonly worker: Worker;
  private readonly backlog: Job[] = [];
  private current?: Job;
  private watchdog?: NodeJS.Timeout;
  private ending?: Promise<unknown>;

  constructor(
    private readonly settings: WorkerSettings,
    private readonly listeners: Listeners,
  ) {
    this.worker = startThread('features/ui/worker/main.js', {
      workerData: settings,
      resourceLimits: { maxOldGenerationSizeMb: 128, maxYoungGenerationSizeMb: 4 },
    });
    this.worker.on('message', (message: WorkerMessage) => this.hear(message));
    this.worker.on('error', (error: NodeJS.ErrnoException) => this.fail(`Lua failed (${error.code ?? error.name})`));
    this.worker.on('exit', () => this.fail('Lua ended by itself'));
  }

  /** Refuses more work from outside while too much is waiting. */
  checkRoom(): void {
    if (this.backlog.length < UI_LIMITS.backlog) return;
    const message = `${UI_LIMITS.backlog} calls and inputs are waiting for this session already.`;
    throw new GatewayError('too_many_requests', message, { headers: { 'retry-after': '1' } });
  }

  /** Resolves to undefined when the thread has ended, or when `signal` was aborted before the task began. */
  perform(task: Task, signal?: AbortSignal): Promise<Outcome | undefined> {
    if (this.ending) return Promise.resolve(undefined);
    return new Promise((done) => {
      this.backlog.push({ task, signal, done });
      this.next();
    });
  }

  async end(): Promise<void> {
    clearTimeout(this.watchdog);
    this.ending ??= this.worker.terminate();
    for (const job of [this.current, ...this.backlog.splice(0)]) job?.done(undefined);
    await this.ending;
  }

  private next(): void {
    while (!this.current && this.backlog.length > 0) {
      const job = this.backlog.shift() as Job;
      if (job.signal?.aborted) job.done(undefined);
      else {
        this.current = job;
        this.worker.postMessage(job.task);
      }
    }
  }

  private hear(message: WorkerMessage): void {
    clearTimeout(this.watchdog);
    this.watchdog = undefined;
    if (this.ending) return;
    if (message === 'lap') this.watch();
    else {
      this.listeners.onOutcome(message);
      this.current?.done(message);
      this.current = undefined;
      this.next();
    }
  }

  private watch(): void {
    const { timeLimitMs } = this.settings;
    const reason = `Lua did not stop within ${describeDuration(timeLimitMs)} (ui.timeLimitMs)`;
    // If it was this thread that was held up, the worker's word is waiting to be read first.
    const check = (): unknown => setImmediate(() => this.watchdog === watchdog && this.fail(reason));
    const watchdog = setTimeout(check, timeLimitMs + GRACE_MS);
    this.watchdog = watchdog;
  }

  private fail(reason: string): void {
    if (!this.ending) this.listeners.onFailure(reason);
  }
}
