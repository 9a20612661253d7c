import { retryDelay as backoff } from '../../core/retry-delay.js';

const FIRST_MS = 250;
const LONGEST_MS = 15_000;

/** How long a tab waits before it repeats a request to the gateway. */
export function retryDelay(failures: number): number {
  return backoff(failures, FIRST_MS, LONGEST_MS);
}

/** Whether the same request may succeed later: there was no answer, or the gateway or a proxy was not ready. */
export function isTransient(error: unknown): boolean {
  const { status = 0 } = error as { status?: number };
  return status === 0 || status === 429 || status >= 500;
}
