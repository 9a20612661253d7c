/** Waits for `work`, but no longer than `ms`. Resolves to whether it settled in time; never rejects. */
export function settlesWithin(work: Promise<unknown>, ms: number): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms, false);
    const done = (): void => {
      clearTimeout(timer);
      resolve(true);
    };
    work.then(done, done);
  });
}

/** A pause that does not keep the process alive. */
export function pause(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms).unref());
}

/** Repeats work, at an interval that a reload may change. It does not keep the process alive. Returns what stops it. */
export function repeat(intervalMs: () => number, work: () => void): () => void {
  const run = (): void => {
    timer = setTimeout(run, intervalMs()).unref();
    work();
  };
  let timer = setTimeout(run, intervalMs()).unref();
  return () => clearTimeout(timer);
}

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 30_000;

/** Doubles with each failure. The jitter keeps those who failed together from retrying together. */
export function retryDelay(failures: number, random: number = Math.random()): number {
  const ceiling = Math.min(LONGEST_RETRY_MS, FIRST_RETRY_MS * 2 ** failures);
  return ceiling / 2 + (ceiling / 2) * random;
}

export function describeDuration(ms: number): string {
  return ms < 1000 ? `${ms} ms` : `${Math.round(ms / 100) / 10} s`;
}
