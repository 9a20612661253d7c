const POLL_MS = 50;

/** Asks until there is an answer. Resolves to undefined when the time is up. */
export async function pollFor<Found>(
  find: () => Found | undefined | Promise<Found | undefined>,
  ms: number,
  signal: AbortSignal,
): Promise<Found | undefined> {
  const deadline = Date.now() + ms;
  for (;;) {
    signal.throwIfAborted();
    const found = await find();
    if (found !== undefined || Date.now() > deadline) return found;
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

/** Rejects with `message` when `work` takes longer. */
export function withTimeout<Value>(ms: number, message: string, work: Promise<Value>): Promise<Value> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(message)), ms);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
