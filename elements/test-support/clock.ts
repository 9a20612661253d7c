const real = { setTimeout, clearTimeout };
afterEach(() => void Object.assign(globalThis, real));

/** Resolves when every promise and observer that is due has had its turn. */
const nextTask = () =>
  new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = resolve;
    port2.postMessage(0);
  });

/** Until the test ends, a timeout runs only when the clock is moved past it. */
export function stopClock() {
  const timers = new Map<number, { at: number; run(): void }>();
  let now = 0;
  // Negative, to tell them from those of timers that were set before.
  let lastId = 0;
  Object.assign(globalThis, {
    setTimeout(run: () => void, ms = 0) {
      timers.set(--lastId, { at: now + ms, run });
      return lastId;
    },
    clearTimeout: (id: number) => timers.delete(id) || real.clearTimeout.call(globalThis, id),
  });

  async function advance(ms: number): Promise<void> {
    const end = now + ms;
    for (;;) {
      await nextTask();
      const [next] = [...timers].filter(([, { at }]) => at <= end).sort(([, a], [, b]) => a.at - b.at);
      now = next?.[1].at ?? end;
      if (!next) return;
      timers.delete(next[0]);
      next[1].run();
    }
  }
  return {
    advance,
    /** The first millisecond is the one that the clock is in, so a timeout of `n` ends as the next after this begins. */
    goToMillisecond: (n: number) => advance(n - 1),
  };
}
