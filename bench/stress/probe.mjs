// Preloaded into the gateway, which is otherwise as shipped. It answers each message with the state of the heap.
import { getHeapSpaceStatistics } from 'node:v8';

process.on('disconnect', () => process.kill(process.pid));
process.on('message', () => {
  // The second collection takes what the first one's finalisers let go of.
  globalThis.gc();
  globalThis.gc();
  // Compiled code grows for as long as V8 finds something to optimise, and holds none of a user's data.
  const spaces = getHeapSpaceStatistics().filter(({ space_name }) => !space_name.startsWith('code'));
  const heap = spaces.reduce((sum, space) => sum + space.space_used_size, process.memoryUsage().arrayBuffers);
  const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
  process.send({
    heapMiB: heap / 2 ** 20,
    residentMiB: process.memoryUsage.rss() / 2 ** 20,
    peakMiB: maxRSS / 1024,
    cpuSeconds: (userCPUTime + systemCPUTime) / 1e6,
  });
});
// A gateway that fails to start must still end.
process.channel.unref();
