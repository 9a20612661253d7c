import { describeDuration } from '../timing.js';
import type { JobOutcome } from './answer-job.js';
import { startThread } from './start-thread.js';

const MAX_THREADS = 2;
const MAX_WAITING_PER_USER = 20;
const MAX_HEAP_MB = 256;

export interface JobKind {
  /** The module that calls `answerJob`, within `dist/gateway/sources/builtin`. */
  script: string;
  /** Starts a sentence: "Reading the page". */
  activity: string;
  timeoutMs: number;
}

interface TickBatch {
  user: string;
  begin(): void;
}

/**
 * Runs work that would hold up the event loop. Each job has a thread of its own, so its libraries and its memory go
 * when it ends. A user has one thread at a time, so nobody's backlog is in another's way.
 */
export class JobThreads<Input, Output> {
  private readonly busyUsers = new Set<string>();
  private waiting: TickBatch[] = [];

  constructor(private readonly kind: JobKind) {}

  async run(input: Input, { user, signal }: { user: string; signal: AbortSignal }): Promise<Output> {
    await this.takeTurn(user, signal);
    try {
      return await this.inThread(input, signal);
    } finally {
      this.busyUsers.delete(user);
      // Those who have just had a turn go last.
      this.waiting.sort((a, b) => Number(a.user === user) - Number(b.user === user));
      this.beginNext();
    }
  }

  private takeTurn(user: string, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    if (this.waiting.filter((turn) => turn.user === user).length >= MAX_WAITING_PER_USER) {
      throw new Error(`${MAX_WAITING_PER_USER} of your calls are waiting already. Try again when they are done.`);
    }
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        this.waiting = this.waiting.filter((other) => other !== turn);
        reject(signal.reason);
      };
      const begin = (): void => {
        signal.removeEventListener('abort', leave);
        resolve();
      };
      const turn = { user, begin };
      signal.addEventListener('abort', leave, { once: true });
      this.waiting.push(turn);
      this.beginNext();
    });
  }

  private beginNext(): void {
    const turn = this.waiting.find(({ user }) => !this.busyUsers.has(user));
    if (!turn || this.busyUsers.size >= MAX_THREADS) return;
    this.waiting = this.waiting.filter((other) => other !== turn);
    this.busyUsers.add(turn.user);
    turn.begin();
  }

  private async inThread(input: Input, signal: AbortSignal): Promise<Output> {
    signal.throwIfAborted();
    const { script, activity, timeoutMs } = this.kind;
    const worker = startThread(`sources/builtin/${script}`, {
      workerData: input,
      resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB },
    });
    const over = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    try {
      return await new Promise<Output>((resolve, reject) => {
        const fail = (how: string): void => reject(new Error(`${activity} ${how}.`));
        timer = setTimeout(fail, timeoutMs, `took more than ${describeDuration(timeoutMs)}`);
        signal.addEventListener('abort', () => reject(signal.reason), { signal: over.signal });
        worker.on('message', (outcome: JobOutcome<Output>) =>
          'refusal' in outcome ? reject(new Error(outcome.refusal)) : resolve(outcome.output),
        );
        // Not the message, which may name the gateway's files.
        worker.on('error', ({ code, name }: NodeJS.ErrnoException) =>
          fail(code === 'ERR_WORKER_OUT_OF_MEMORY' ? `took more than ${MAX_HEAP_MB} MB` : `failed (${code ?? name})`),
        );
        worker.on('exit', () => fail('ended with no answer'));
      });
    } finally {
      clearTimeout(timer);
      over.abort();
      await worker.terminate();
    }
  }
}
