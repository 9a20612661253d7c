// For limits of time in code that runs in a page, an extension or an editor.
import { onTestFinished, vi } from 'vitest';

/** Stops the timers until the test ends, and then also takes away its stubs and spies. */
export function stopClock(): void {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'] });
  onTestFinished(() => {
    vi.useRealTimers();
    vi.restoreAllMocks();
    vi.unstubAllGlobals();
  });
}

/** The first millisecond is the one that the clock is in, so a timeout of `n` ends as the next after this begins. */
export const goToMillisecond = (n: number) => vi.advanceTimersByTimeAsync(n - 1);
