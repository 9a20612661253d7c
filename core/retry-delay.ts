/**
 * How long to wait after `failures` earlier failures. The delay doubles from `firstMs` up to `longestMs`, and up to half
 * of it is taken off at random, so that those who failed together do not retry together.
 */
export function retryDelay(failures: number, firstMs = 500, longestMs = 30_000): number {
  return Math.min(firstMs * 2 ** failures, longestMs) * (0.5 + Math.random() / 2);
}
