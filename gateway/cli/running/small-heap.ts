// V8's defaults suit a browser tab. `serve` owns its process, so it changes them; an embedded gateway does not.
import { PerformanceObserver } from 'node:perf_hooks';
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';

/** Each of the young generation's two halves. V8 would let them grow to 16 MiB, which makes no call faster. */
const SEMI_SPACE_BYTES = 4 * 2 ** 20;

/** undici parses HTTP in WebAssembly. Optimising that code costs 10 MB that is never given back, for no gain seen. */
function keepWebAssemblyUnoptimised(): void {
  setFlagsFromString('--no-wasm-dynamic-tiering');
  setFlagsFromString('--no-wasm-tier-up');
}

/** The limit itself is read only before a program starts, but the factor is read each time that the space grows. */
function capYoungGeneration(): void {
  const isChosen = /semi.space/.test(`${process.execArgv} ${process.env.NODE_OPTIONS}`);
  if (isChosen) return;
  let factor = 2;
  new PerformanceObserver(() => {
    const young = getHeapSpaceStatistics().find(({ space_name }) => space_name === 'new_space');
    const size = young ? young.space_used_size + young.space_available_size : 0;
    // It shrinks when the process is idle, and must then be able to grow again.
    const wanted = size * 1.5 > SEMI_SPACE_BYTES ? 1 : 2;
    if (wanted !== factor) setFlagsFromString(`--semi-space-growth-factor=${wanted}`);
    factor = wanted;
  }).observe({ type: 'gc' });
}

export function keepHeapSmall(): void {
  keepWebAssemblyUnoptimised();
  capYoungGeneration();
}
