import { setTimeout as sleep } from 'node:timers/promises';
import type { Log } from '../../kernel/log.js';
import { readAnnouncement, withdraw } from './announcement.js';
import { type Lock, lockForGateway } from './folder-locks.js';

/** How long to wait for a gateway that is announced. It may just have been told to stop. */
const GRACE_MS = 1500;
/** How long to wait for one that is not announced, and so is starting or draining. */
const LONGEST_WAIT_MS = 60_000;

/**
 * Makes this process the folder's one gateway: two would not see each other's changes. One that was started on
 * demand gives way to one that was started by hand, and gets undefined when there is another.
 */
export async function claimFolder(data: string, onDemand: boolean, log: Log): Promise<Lock | undefined> {
  const start = Date.now();
  for (;;) {
    const lock = lockForGateway(data);
    if (lock) {
      withdraw(data);
      return lock;
    }
    const holder = readAnnouncement(data);
    const waited = Date.now() - start;
    if (holder && onDemand) {
      // Other commands take the lock for a moment to test it, so the announcement may be a dead gateway's.
      if (waited > 200) return undefined;
    } else if (holder?.onDemand) {
      log('info', `Taking over from the gateway that was started on demand (process ${holder.pid}).`);
      withdraw(data);
    } else if (waited > (holder ? GRACE_MS : LONGEST_WAIT_MS)) {
      const who = holder ? ` at ${holder.url} (process ${holder.pid})` : '';
      throw new Error(`A gateway is already running on ${data}${who}. Stop it, or name another folder with --data.`);
    }
    await sleep(20 + Math.random() * 40);
  }
}
