import { expect, onTestFinished, test, vi } from 'vitest';
import { Outbox } from '../../elements/components/tool-view/outbox.js';

test('an edit is tried again while the gateway is away, but not once its view has left the page', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const send = vi.fn(() => Promise.reject(Object.assign(new Error('Offline'), { status: 0 })));
  const outbox = new Outbox({ send, revision: () => 0, onSettled() {}, onFailure() {} });
  outbox.add({ input: { value: 'Fern' }, control: { pending: 0, stored: () => '' } });
  await vi.advanceTimersByTimeAsync(5000);
  expect(send).toHaveBeenCalledTimes(3);
  outbox.leave();
  await vi.advanceTimersByTimeAsync(60_000);
  expect([send.mock.calls.length, vi.getTimerCount()]).toEqual([3, 0]);
});
