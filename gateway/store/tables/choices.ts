import { createHash } from 'node:crypto';
import { and, count, eq, like, type SQL, sql } from 'drizzle-orm';
import { NO_CHOICES } from '../../../core/choices.js';
import type { ChoiceChange, ChoiceRow } from '../../../core/wire.js';
import { type Database, inBatches, type Queries } from '../database.js';
import type { ChoiceGuard, ChoiceStore } from '../store.js';

/** Thrown to roll a change back. */
class Refusal extends Error {
  constructor(readonly reason: 'stale' | 'full') {
    super(reason);
  }
}

export function digestOf(user: string): string {
  return createHash('sha256').update(`toolbay user\0${user}`).digest('base64url');
}

/** PostgreSQL refuses a statement that sets one row twice. */
function lastOfEach(rows: readonly ChoiceRow[]): ChoiceRow[] {
  return [...new Map(rows.map((row) => [JSON.stringify([row.group, row.tool]), row])).values()];
}

export function createChoiceStore(database: Database): ChoiceStore {
  const { choices, revisions } = database.tables;
  const ofUser = (user: string): SQL | undefined => and(eq(choices.user, user), eq(choices.profile, ''));

  function clearedBy(clear: string): SQL | undefined {
    if (clear === 'all') return undefined;
    return clear === 'builtin' ? like(choices.group, 'builtin:%') : eq(choices.group, clear);
  }

  async function apply(db: Queries, user: string, change: ChoiceChange, guard: ChoiceGuard): Promise<number> {
    const { mode, clear, set = [] } = change;
    // First, because it locks the user's row: their changes then happen one after another on every replica.
    const [head] = await db
      .insert(revisions)
      .values({ userDigest: digestOf(user), revision: 1, mode: mode ?? NO_CHOICES.mode })
      .onConflictDoUpdate({ target: revisions.userDigest, set: { revision: sql`${revisions.revision} + 1`, mode } })
      .returning();
    const { revision } = head as { revision: number };
    if (guard.ifRevision !== undefined && guard.ifRevision !== revision - 1) throw new Refusal('stale');
    if (clear !== undefined) await db.delete(choices).where(and(ofUser(user), clearedBy(clear)));
    if (set.length === 0) return revision;
    for (const batch of inBatches(lastOfEach(set))) {
      await db
        .insert(choices)
        .values(batch.map(({ group, tool, enabled }) => ({ user, group, tool, enabled })))
        .onConflictDoUpdate({
          target: [choices.user, choices.profile, choices.group, choices.tool],
          set: { enabled: sql`excluded.enabled` },
        });
    }
    const [total] = await db.select({ rows: count() }).from(choices).where(ofUser(user));
    if ((total?.rows ?? 0) > guard.maxRows) throw new Refusal('full');
    return revision;
  }

  return {
    read: (user) =>
      database.snapshot(async (db) => {
        const [head] = await db
          .select()
          .from(revisions)
          .where(eq(revisions.userDigest, digestOf(user)));
        if (!head) return { revision: 0, mode: NO_CHOICES.mode, choices: [] };
        const rows = await db
          .select({ group: choices.group, tool: choices.tool, enabled: choices.enabled })
          .from(choices)
          .where(ofUser(user))
          .orderBy(choices.group, choices.tool);
        return { revision: head.revision, mode: head.mode, choices: rows };
      }),
    async write(user, change, guard) {
      try {
        return await database.transaction((db) => apply(db, user, change, guard));
      } catch (error) {
        if (error instanceof Refusal) return error.reason;
        throw error;
      }
    },
  };
}
