import { and, count, eq, like, sql } from 'drizzle-orm';
import type { BetterSQLite3Database } from 'drizzle-orm/better-sqlite3';
import { NO_CHOICES } from '../../../core/choices.js';
import type { ChoiceChange } from '../../../core/wire.js';
import type { ChoiceGuard, ChoiceStore } from '../store.js';
import { choices, users } from './schema.js';

class TooManyRows extends Error {}

export function createChoiceStore(db: BetterSQLite3Database): ChoiceStore {
  const user = sql.placeholder('user');
  const group = sql.placeholder('group');
  const ofUser = and(eq(choices.user, user), eq(choices.profile, ''));
  const readUser = db.select().from(users).where(eq(users.id, user)).prepare();
  const readRows = db
    .select({ group: choices.group, tool: choices.tool, enabled: choices.enabled })
    .from(choices)
    .where(ofUser)
    .orderBy(choices.group, choices.tool)
    .prepare();
  const countRows = db.select({ rows: count() }).from(choices).where(ofUser).prepare();
  const clearAll = db.delete(choices).where(ofUser).prepare();
  const clearBuiltins = db
    .delete(choices)
    .where(and(ofUser, like(choices.group, 'builtin:%')))
    .prepare();
  const clearGroup = db
    .delete(choices)
    .where(and(ofUser, eq(choices.group, group)))
    .prepare();
  const setRow = db
    .insert(choices)
    .values({ user, group, tool: sql.placeholder('tool'), enabled: sql.placeholder('enabled') })
    .onConflictDoUpdate({
      target: [choices.user, choices.profile, choices.group, choices.tool],
      set: { enabled: sql`excluded.enabled` },
    })
    .prepare();
  const setUser = db
    .insert(users)
    .values({ id: user, revision: sql.placeholder('revision'), mode: sql.placeholder('mode') })
    .onConflictDoUpdate({ target: users.id, set: { revision: sql`excluded.revision`, mode: sql`excluded.mode` } })
    .prepare();

  function apply(user: string, change: ChoiceChange, guard: ChoiceGuard): number | 'stale' {
    const { revision, mode } = readUser.get({ user }) ?? { revision: 0, mode: NO_CHOICES.mode };
    if (guard.ifRevision !== undefined && guard.ifRevision !== revision) return 'stale';
    if (change.clear === 'all') clearAll.run({ user });
    else if (change.clear === 'builtin') clearBuiltins.run({ user });
    else if (change.clear !== undefined) clearGroup.run({ user, group: change.clear });
    for (const row of change.set ?? []) setRow.run({ ...row, user });
    if (change.set?.length && (countRows.get({ user })?.rows ?? 0) > guard.maxRows) throw new TooManyRows();
    setUser.run({ user, revision: revision + 1, mode: change.mode ?? mode });
    return revision + 1;
  }

  return {
    async read(user) {
      return db.transaction(() => {
        const { revision, mode } = readUser.get({ user }) ?? { revision: 0, mode: NO_CHOICES.mode };
        return { revision, mode, choices: readRows.all({ user }) };
      });
    },
    async write(user, change, guard) {
      try {
        return db.transaction(() => apply(user, change, guard), { behavior: 'immediate' });
      } catch (error) {
        if (error instanceof TooManyRows) return 'full';
        throw error;
      }
    },
  };
}
