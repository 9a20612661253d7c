import { retryDelay } from '../../kernel/timing.js';

/** A server that fails sooner than this after coming up is still backed off from. */
const STABLE_AFTER_MS = 10_000;

/** When to try a failed server again. */
export class Backoff {
  private timer?: NodeJS.Timeout;
  private failures = 0;
  private wellSince?: number;

  constructor(
    private readonly retry: () => void,
    private readonly mostRetries = Infinity,
  ) {}

  get isWaiting(): boolean {
    return this.timer !== undefined;
  }

  noteWell(): void {
    this.wellSince ??= Date.now();
    this.stop();
  }

  /** Plans one retry, however many failures come before it. */
  noteFailure(): void {
    if (Date.now() - (this.wellSince ?? Infinity) > STABLE_AFTER_MS) this.failures = 0;
    this.wellSince = undefined;
    if (this.failures >= this.mostRetries) return;
    this.timer ??= setTimeout(
      () => {
        this.timer = undefined;
        this.retry();
      },
      retryDelay(this.failures++),
    ).unref();
  }

  /** Forgets the failures so far. */
  reset(): void {
    this.failures = 0;
    this.stop();
  }

  private stop(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }
}
