// A lock is a row with a lease that its holder keeps renewing. So it holds no connection, and outlives a lost one.
import { createHash, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { and, eq, lt, sql } from 'drizzle-orm';
import { KeyedMutex } from '../../kernel/keyed-mutex.js';
import type { Database } from '../database.js';
import type { Store } from '../store.js';

const LEASE_MS = 10_000;
const RENEWAL_MS = 2000;
const FIRST_PAUSE_MS = 10;
const LONGEST_PAUSE_MS = 250;

export function createLocks({ tables: { locks }, now, write }: Database): Store['withLock'] {
  const expiresAt = sql`${now} + ${LEASE_MS}`;
  // Of this replica's waiters, only the first asks the database.
  const turns = new KeyedMutex();

  async function acquire(name: string, holder: string): Promise<void> {
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
      const won = await write((db) =>
        db
          .insert(locks)
          .values({ name, holder, expiresAt })
          .onConflictDoUpdate({ target: locks.name, set: { holder, expiresAt }, setWhere: lt(locks.expiresAt, now) })
          .returning(),
      );
      if (won.length > 0) return;
      await sleep(pause);
    }
  }

  async function hold<T>(name: string, work: () => Promise<T>): Promise<T> {
    const holder = randomUUID();
    const isHeld = and(eq(locks.name, name), eq(locks.holder, holder));
    await acquire(name, holder);
    // A renewal that fails is tried again, and a release that fails is made good when the lease runs out.
    const renew = (): void => void write((db) => db.update(locks).set({ expiresAt }).where(isHeld)).catch(() => {});
    const renewing = setInterval(renew, RENEWAL_MS).unref();
    try {
      return await work();
    } finally {
      clearInterval(renewing);
      await write((db) => db.delete(locks).where(isHeld)).catch(() => {});
    }
  }

  // A name may be long, and may hold a user's id.
  return (name, work) => turns.take(name, () => hold(createHash('sha256').update(name).digest('base64url'), work));
}

/** Removes the locks of holders that died. */
export async function sweepLocks({ tables: { locks }, now, write }: Database): Promise<void> {
  await write((db) => db.delete(locks).where(lt(locks.expiresAt, now)));
}
