import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { RetryTimer } from './retry-timer.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function waitAfterFailure(backoff) {
  const failedAt = Date.now();
  backoff.noteFailure();
  backoff.noteFailure();
  expect(vi.getTimerCount()).toBe(1);
  vi.runAllTimers();
  return Date.now() - failedAt;
}

test('the wait doubles from half a second to thirty, less up to half for jitter', () => {
  const backoff = new RetryTimer(() => {});
  for (const ceiling of [500, 1000, 2000, 4000, 8000, 16_000, ...Array(1100).fill(30_000)]) {
    const wait = waitAfterFailure(backoff);
    expect(wait >= ceiling / 2 && wait <= ceiling).toBe(true);
  }
});

test('servers that failed together do not retry together', () => {
  const waits = Array.from({ length: 50 }, () => waitAfterFailure(new RetryTimer(() => {})));
  expect(new Set(waits).size).toBeGreaterThan(10);
});

test('a server starts from the shortest wait again only once it has been well for a while', () => {
  const backoff = new RetryTimer(() => {});
  for (let count = 0; count < 4; count++) waitAfterFailure(backoff);
  backoff.noteSuccess();
  expect(waitAfterFailure(backoff)).toBeGreaterThan(500);
  backoff.noteSuccess();
  vi.advanceTimersByTime(11_000);
  expect(waitAfterFailure(backoff)).toBeLessThanOrEqual(500);
});

test('it plans no more retries than its limit', () => {
  const retry = vi.fn(() => backoff.noteFailure());
  const backoff = new RetryTimer(retry, 3);
  backoff.noteFailure();
  vi.advanceTimersByTime(600_000);
  expect(retry).toHaveBeenCalledTimes(3);
});
