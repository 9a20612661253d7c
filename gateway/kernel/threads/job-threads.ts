import { KeyedMutex, Semaphore } from '../../../core/queue.js';
import { describeDuration } from '../timing.js';
import type { JobOutcome } from './answer-job.js';
import { startThread, type Thread } from './start-thread.js';

const MAX_THREADS = 2;
const MAX_WAITING_PER_USER = 20;
const MAX_HEAP_MB = 256;

interface JobKind {
  /** The module that calls `answerJob`, within `dist/gateway/sources/builtin`. */
  script: string;
  /** Starts a sentence: "Reading the page". */
  activity: string;
  timeoutMs: number;
}

/**
 * Runs work that would block the event loop. Each job has a thread of its own, so its libraries and its memory go when
 * it ends. A user has one thread at a time, so one user's backlog never delays another by more than a job.
 *
 * It is not piscina, tinypool or workerpool. Their threads end inside our process (see `startThread`), the child
 * processes of the last two take no `resourceLimits`, and the queue for each user would still be ours.
 */
export class JobThreads<Input, Output> {
  private readonly users = new KeyedMutex();
  private readonly threads = new Semaphore(MAX_THREADS);

  constructor(private readonly kind: JobKind) {}

  async run(input: Input, { user, signal }: { user: string; signal: AbortSignal }): Promise<Output> {
    if (this.users.pending(user) > MAX_WAITING_PER_USER) {
      throw new Error(`${MAX_WAITING_PER_USER} of your calls are waiting already. Try again when they are done.`);
    }
    return this.users.run(user, () => this.threads.run(() => this.runInThread(input, signal), signal), signal);
  }

  private async runInThread(input: Input, signal: AbortSignal): Promise<Output> {
    signal.throwIfAborted();
    const { script, activity, timeoutMs } = this.kind;
    const finished = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    let thread: Thread | undefined;
    try {
      return await new Promise<Output>((resolve, reject) => {
        const fail = (how: string): void => reject(new Error(`${activity} ${how}.`));
        timer = setTimeout(fail, timeoutMs, `took more than ${describeDuration(timeoutMs)}`);
        signal.addEventListener('abort', () => reject(signal.reason), { signal: finished.signal });
        thread = startThread<JobOutcome<Output>>(`sources/builtin/${script}`, {
          resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB },
          onMessage: (outcome) => ('refusal' in outcome ? reject(new Error(outcome.refusal)) : resolve(outcome.output)),
          onExit(errorCode) {
            if (errorCode === 'ERR_WORKER_OUT_OF_MEMORY') fail(`took more than ${MAX_HEAP_MB} MB`);
            else fail(errorCode ? `failed (${errorCode})` : 'ended with no answer');
          },
        });
        thread.postMessage(input);
      });
    } finally {
      clearTimeout(timer);
      finished.abort();
      await thread?.terminate();
    }
  }
}
