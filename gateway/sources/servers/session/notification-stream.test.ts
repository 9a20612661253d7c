import { expect, test } from 'vitest';
import { Cancellation } from '../../cancellation.js';
import { keepListening } from './notification-stream.js';

test('a stream that was opened again keeps nothing of its earlier attempt', async () => {
  const cancellation = new Cancellation();
  const cancelled = [];
  let attempts = 0;
  async function open(onOpen, attempt) {
    const number = ++attempts;
    attempt.onCancel(() => cancelled.push(number));
    onOpen();
    return number === 1 || new Promise(() => {});
  }
  await keepListening({ open, cancellation, onInterrupted() {} });
  await expect.poll(() => attempts).toBe(2);
  cancellation.cancel();
  expect(cancelled).toEqual([2]);
});
