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

/** Rejects with `error()` if `work` has not settled within `ms`. The work goes on. */
export async function withTimeout<Result>(work: Promise<Result>, ms: number, error: () => Error): Promise<Result> {
  if (await settlesWithin(work, ms)) return work;
  throw error();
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

export function describeDuration(ms: number): string {
  return ms < 1000 ? `${ms} ms` : `${Math.round(ms / 100) / 10} s`;
}
