import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { holds } from '../../../../core/test-support/holds.js';
import { ListRefresher } from './list-refresher.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function slowServer(readMs, works = true) {
  const server = { version: 0, seen: -1, reads: 0, reading: 0, mostAtOnce: 0 };
  const lists = new ListRefresher(async (kind) => {
    lists.noteStarted(kind);
    const { version } = server;
    server.reads++;
    server.mostAtOnce = Math.max(server.mostAtOnce, ++server.reading);
    await new Promise((resolve) => setTimeout(resolve, readMs));
    server.reading--;
    server.seen = version;
    return works;
  });
  return { server, lists };
}

test('whenever changes are announced, one read runs at a time, and the last sees the last change', () =>
  holds(
    fc.asyncProperty(fc.array(fc.nat(100), { minLength: 1 }), fc.nat(100), async (gaps, readMs) => {
      const { server, lists } = slowServer(readMs);
      for (const gap of gaps) {
        server.version++;
        void lists.refresh(['tools']);
        await vi.advanceTimersByTimeAsync(gap);
      }
      await vi.runAllTimersAsync();
      expect(server).toMatchObject({ seen: gaps.length, mostAtOnce: 1 });
      expect(server.reads).toBeLessThanOrEqual(gaps.length);
    }),
  ));

test('a server that never stops announcing changes is read ever less often', async () => {
  const { server, lists } = slowServer(10);
  setInterval(() => lists.refresh(['tools']), 5);
  await vi.advanceTimersByTimeAsync(20_000);
  expect(server.reads).toBeLessThan(20);
  vi.clearAllTimers();
});

test('a failed read is noted, and not repeated at once', async () => {
  const { server, lists } = slowServer(10, false);
  void lists.refresh(['tools']);
  void lists.refresh(['tools']);
  await vi.runAllTimersAsync();
  expect([server.reads, lists.hasFailed('tools'), lists.hasFailed('prompts')]).toEqual([1, true, false]);
});

test.each([
  [1, 5000],
  [200, 20_000],
  [10_000, 300_000],
])('a list that takes %i ms to read stays fresh for %i ms', async (readMs, freshMs) => {
  const { server, lists } = slowServer(readMs);
  lists.refreshIfOld('tools');
  await vi.advanceTimersByTimeAsync(readMs + freshMs - 1);
  lists.refreshIfOld('tools');
  expect(server.reads).toBe(1);
  await vi.advanceTimersByTimeAsync(1);
  lists.refreshIfOld('tools');
  expect(server.reads).toBe(2);
});
