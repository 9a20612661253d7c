import { getEventListeners } from 'node:events';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { KeyedMutex, Semaphore } from './queue.js';
import { holds } from './test-support/holds.js';

const job = fc.record({ fails: fc.boolean(), isCancelled: fc.boolean() });

test('whatever fails or is cancelled, the rest starts in order, within the limit, and no place is lost', () =>
  holds(
    fc.asyncProperty(fc.scheduler(), fc.integer({ min: 1, max: 3 }), fc.array(job), async (scheduler, limit, jobs) => {
      const semaphore = new Semaphore(limit);
      const started = [];
      let running = 0;
      let most = 0;
      const runs = jobs.map(({ fails, isCancelled }, index) => {
        const controller = new AbortController();
        if (isCancelled) scheduler.schedule(Promise.resolve()).then(() => controller.abort('cancelled'));
        const work = async () => {
          started.push(index);
          most = Math.max(most, ++running);
          await scheduler.schedule(Promise.resolve());
          running--;
          if (fails) throw 'failed';
          return 'done';
        };
        return semaphore.run(work, controller.signal).catch((reason) => reason);
      });
      const outcomes = await scheduler.waitFor(Promise.all(runs));
      expect(most).toBe(Math.min(limit, jobs.length));
      expect(started).toEqual(started.toSorted((a, b) => a - b));
      expect(outcomes).toEqual(
        jobs.map(({ fails }, index) => (started.includes(index) ? (fails ? 'failed' : 'done') : 'cancelled')),
      );
      let places = 0;
      for (let count = 0; count <= limit; count++) semaphore.run(() => new Promise(() => places++));
      expect(places).toBe(limit);
    }),
  ));

test('a signal keeps no listener after the wait, and one that has aborted starts nothing', async () => {
  const mutex = new Semaphore(1);
  const { signal } = new AbortController();
  expect(await Promise.all([1, 2].map((value) => mutex.run(() => value, signal)))).toEqual([1, 2]);
  expect(getEventListeners(signal, 'abort')).toEqual([]);
  await expect(mutex.run(expect.unreachable, AbortSignal.abort('cancelled'))).rejects.toBe('cancelled');
});

test('work waits only for work of its own key', async () => {
  const mutex = new KeyedMutex();
  const order = [];
  let finish: () => void;
  const first = mutex.run('a', () => new Promise<void>((resolve) => (finish = resolve)));
  const second = mutex.run('a', () => order.push('a'));
  await mutex.run('b', () => order.push('b'));
  expect([mutex.pending('a'), mutex.pending('b')]).toEqual([2, 0]);
  finish();
  await Promise.all([first, second]);
  expect(order).toEqual(['b', 'a']);
  expect(mutex.pending('a')).toBe(0);
});
