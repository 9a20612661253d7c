import { expect, test, vi } from 'vitest';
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

test('a stream that opens at once has missed nothing', async () => {
  const onInterrupted = vi.fn();
  const open = (onOpen) => new Promise(() => onOpen());
  await keepListening({ open, onInterrupted, cancellation: new Cancellation() });
  expect(onInterrupted).not.toHaveBeenCalled();
});

test('a stream that opens after the wait for it has run out may have missed a change', async () => {
  const onInterrupted = vi.fn();
  const open = vi.fn(() => new Promise(() => {}));
  await keepListening({ open, onInterrupted, cancellation: new Cancellation() });
  const [onOpen] = open.mock.calls[0];
  onOpen();
  expect(onInterrupted).toHaveBeenCalledOnce();
});

test('so may one that opens only at the second attempt', async () => {
  const onInterrupted = vi.fn();
  const open = vi.fn((onOpen) => new Promise(() => onOpen())).mockResolvedValueOnce(true);
  await keepListening({ open, onInterrupted, cancellation: new Cancellation() });
  await expect.poll(() => open.mock.calls.length).toBe(2);
  expect(onInterrupted).toHaveBeenCalledOnce();
});
