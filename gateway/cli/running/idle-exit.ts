import { pause } from '../../kernel/timing.js';
import { readAnnouncement } from './announcement.js';
import { hasClients } from './folder-locks.js';

const CHECK_MS = 250;

function isUsedByClient(data: string): boolean {
  try {
    return hasClients(data);
  } catch {
    // A folder that can no longer be used must not crash the gateway, which would leave its children behind.
    return false;
  }
}

/** Resolves, with the reason, when a gateway that was started on demand is idle or is being replaced. */
export async function waitUntilUnused(data: string, idleMs: () => number, longestIdleMs: number): Promise<string> {
  let lastClientAt = Date.now();
  for (;;) {
    await pause(CHECK_MS);
    if (readAnnouncement(data)?.pid !== process.pid) return 'another gateway is taking over';
    // A client of 2026-07-28 may hold no stream open between its calls.
    if (isUsedByClient(data)) lastClientAt = Date.now();
    if (Math.min(idleMs(), Date.now() - lastClientAt) >= longestIdleMs) return 'nothing uses it';
  }
}
