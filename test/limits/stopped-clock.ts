import { syncBuiltinESMExports } from 'node:module';
import timers from 'node:timers/promises';
import { onTestFinished, vi } from 'vitest';
import { type Limit, tryBothSides } from './both-sides.js';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const realTimeout = setTimeout;

function sleep(ms: number, value?: unknown, { signal }: { signal?: AbortSignal } = {}) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = () => reject(signal.reason);
    signal?.addEventListener('abort', abort);
    setTimeout(() => {
      signal?.removeEventListener('abort', abort);
      resolve(value);
    }, ms);
  });
}

function timeoutSignal(ms: number): AbortSignal {
  const aborter = new AbortController();
  setTimeout(() => aborter.abort(new DOMException('The time is up.', 'TimeoutError')), ms);
  return aborter.signal;
}

/** Runs `work` with every clock and timer standing still, on a whole second. Sockets and `setImmediate` go on. */
export async function withStoppedClock(work: () => unknown) {
  // These two have timers of their own, inside Node.
  const spies = [
    vi.spyOn(timers, 'setTimeout').mockImplementation(sleep),
    vi.spyOn(AbortSignal, 'timeout').mockImplementation(timeoutSignal),
  ];
  syncBuiltinESMExports();
  vi.useFakeTimers({
    toFake: ['Date', 'performance', 'setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'],
    now: Math.floor(Date.now() / SECOND) * SECOND,
  });
  function restore() {
    vi.useRealTimers();
    for (const spy of spies.splice(0)) spy.mockRestore();
    syncBuiltinESMExports();
  }
  // For work that never ends.
  onTestFinished(restore);
  try {
    return await work();
  } finally {
    restore();
  }
}

/** As `tryBothSides`, with a stopped clock for each attempt. */
export function tryInTime(limits: Limit[]): void {
  tryBothSides(
    limits.map(([what, limit, attempt, words]) => [what, limit, (n) => withStoppedClock(() => attempt(n)), words]),
  );
}

/** Lets time pass, and runs the timers that fall due. */
export const pass = (ms: number) => vi.advanceTimersByTimeAsync(ms);

/** Sets the date ahead, and runs no timer. */
export const skip = (ms: number) => vi.setSystemTime(Date.now() + ms);

/** Work that needs only SQLite takes a few turns of the event loop, however slow the machine is. */
export async function letItWork() {
  for (let turn = 0; turn < 50; turn++) await new Promise(setImmediate);
}

/** A wait of `n` ms takes what comes in its `n`th millisecond, which begins when `n - 1` have passed. */
export async function goToMillisecond(n: number) {
  await letItWork();
  await pass(n - 1);
  await letItWork();
}

/** Waits for real work. `expect.poll` would move the clock. */
export async function until(isSo: () => unknown): Promise<void> {
  while (!(await isSo())) await new Promise((resolve) => realTimeout(resolve, 1));
}
