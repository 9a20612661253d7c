import { Semaphore } from '../../../core/queue.js';
import { GatewayError } from '../../kernel/errors.js';
import { startThread, type Thread } from '../../kernel/threads/start-thread.js';
import { describeDuration } from '../../kernel/timing.js';
import { UI_LIMITS } from './limits.js';
import type { Outcome, Task, WorkerMessage, WorkerSettings } from './worker/messages.js';

/** Lua stops itself at its time limit, unless it is inside one long C function. Then the thread is ended. */
const GRACE_MS = 1000;

interface Listeners {
  /** Called with each outcome, before its task resolves. */
  onOutcome(outcome: Outcome): void;
  onFailure(reason: string): void;
}

/** A session's thread. It is given one task at a time, and reported as failed if Lua overruns its time limit. */
export class LuaThread {
  private readonly thread: Thread;
  private readonly mutex = new Semaphore(1);
  /** The task that is running, and those that wait. */
  private pendingTasks = 0;
  private resolveTask?: (outcome: Outcome | undefined) => void;
  private watchdog?: NodeJS.Timeout;
  private ending?: Promise<void>;

  constructor(
    private readonly settings: WorkerSettings,
    private readonly listeners: Listeners,
  ) {
    this.thread = startThread<WorkerMessage>('features/ui/worker/main.js', {
      workerData: settings,
      resourceLimits: { maxOldGenerationSizeMb: 128, maxYoungGenerationSizeMb: 4 },
      onMessage: (message) => this.handleMessage(message),
      onExit: (errorCode) => this.fail(errorCode ? `Lua failed (${errorCode})` : 'Lua ended by itself'),
    });
  }

  /** Throws while too many tasks are waiting. */
  checkBacklog(): void {
    if (this.pendingTasks <= UI_LIMITS.backlog) return;
    const message = `${UI_LIMITS.backlog} calls and inputs are waiting for this session already.`;
    throw new GatewayError('too_many_requests', message, { headers: { 'retry-after': '1' } });
  }

  /** Resolves to undefined when the thread has ended, or when `signal` was aborted before the task began. */
  perform(task: Task, signal?: AbortSignal): Promise<Outcome | undefined> {
    this.pendingTasks++;
    const outcome = this.mutex.run<Outcome | undefined>(() => {
      if (this.ending || signal?.aborted) return undefined;
      return new Promise((resolve) => {
        this.resolveTask = resolve;
        this.thread.postMessage(task);
      });
    });
    return outcome.finally(() => this.pendingTasks--);
  }

  end(): Promise<void> {
    clearTimeout(this.watchdog);
    this.ending ??= this.thread.terminate();
    this.resolveTask?.(undefined);
    return this.ending;
  }

  private handleMessage(message: WorkerMessage): void {
    clearTimeout(this.watchdog);
    this.watchdog = undefined;
    if (this.ending) return;
    if (message === 'entering') this.startWatchdog();
    else {
      this.listeners.onOutcome(message);
      this.resolveTask?.(message);
    }
  }

  private startWatchdog(): void {
    const { timeLimitMs } = this.settings;
    const reason = `Lua did not stop within ${describeDuration(timeLimitMs)} (ui.timeLimitMs)`;
    // If our own event loop was blocked, the thread's answer may have arrived. `setImmediate` lets it be read first.
    const check = (): unknown => setImmediate(() => this.watchdog === watchdog && this.fail(reason));
    const watchdog = setTimeout(check, timeLimitMs + GRACE_MS);
    this.watchdog = watchdog;
  }

  private fail(reason: string): void {
    if (!this.ending) this.listeners.onFailure(reason);
  }
}
