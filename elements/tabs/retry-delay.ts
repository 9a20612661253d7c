const FIRST_MS = 250;
const LONGEST_MS = 15_000;

/** Doubles with each failure. The jitter keeps tabs that failed together from trying again together. */
export function retryDelay(failures: number): number {
  return Math.min(FIRST_MS * 2 ** failures, LONGEST_MS) * (0.5 + Math.random() / 2);
}

/** Whether the same request may succeed later: there was no answer, or the gateway or a proxy was not ready. */
export function isTransient(error: unknown): boolean {
  const { status = 0 } = error as { status?: number };
  return status === 0 || status === 429 || status >= 500;
}
