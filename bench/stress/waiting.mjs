import { setTimeout as sleep } from 'node:timers/promises';

/** Resolves to the first truthy value of `look`. `what` completes "Gave up waiting for …". */
export async function until(what, look, { seconds = 120, everyMs = 100 } = {}) {
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await sleep(everyMs)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

/** Resolves to how long `work` took, in words. */
export async function timed(work) {
  const start = performance.now();
  await work();
  const ms = performance.now() - start;
  return ms < 1000 ? `${ms.toFixed(0)} ms` : `${(ms / 1000).toFixed(1)} s`;
}
