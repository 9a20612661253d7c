import { expect, test, vi } from 'vitest';
import { retryDelay } from './retry-delay.js';

test.each([
  [0, [50, 100, 200, 250, 250]],
  [1, [100, 200, 400, 500, 500]],
])('the delay doubles up to its limit, and chance takes off at most half (random: %d)', (random, delays) => {
  const spy = vi.spyOn(Math, 'random').mockReturnValue(random);
  const found = [0, 1, 2, 3, 5000].map((failures) => retryDelay(failures, 100, 500));
  spy.mockRestore();
  expect(found).toEqual(delays);
});
