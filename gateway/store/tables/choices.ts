import { and, count, eq, inArray, like, type SQL, sql, sum } from 'drizzle-orm';
import { NO_CHOICES } from '../../../core/choices.js';
import type { ChoiceChange, ChoiceRow } from '../../../core/wire.js';
import { type Database, inBatches, type Queries } from '../database.js';
import type { StoredSet, StoredSets } from '../profile-store.js';
import type { CoreTables } from '../schema.js';
import type { ChoiceGuard, ChoiceRefusal, ChoiceStore } from '../store.js';
import { digestOf, type RevisionContext, withNextRevision } from './revisions.js';

/** PostgreSQL refuses a statement that sets one row twice. */
function lastOfEach(rows: readonly ChoiceRow[]): ChoiceRow[] {
  return [...new Map(rows.map((row) => [JSON.stringify([row.group, row.tool]), row])).values()];
}

export async function putRows(
  db: Queries,
  { choices }: CoreTables,
  { user, profile }: { user: string; profile: string },
  rows: readonly ChoiceRow[],
): Promise<void> {
  for (const batch of inBatches(lastOfEach(rows))) {
    await db
      .insert(choices)
      .values(batch.map(({ group, tool, enabled }) => ({ user, profile, group, tool, enabled })))
      .onConflictDoUpdate({
        target: [choices.user, choices.profile, choices.group, choices.tool],
        set: { enabled: sql`excluded.enabled` },
      });
  }
}

/** How many profiles a user has, and how many rows are in them. */
export async function countProfileRows(
  db: Queries,
  { profiles }: CoreTables,
  user: string,
): Promise<{ profiles: number; rows: number }> {
  const [total] = await db
    .select({ profiles: count(), rows: sum(profiles.size) })
    .from(profiles)
    .where(eq(profiles.user, user));
  return { profiles: total?.profiles ?? 0, rows: Number(total?.rows ?? 0) };
}

export function readSwitchSets(
  database: Database,
  user: string,
  wanted: readonly string[],
  withActive = false,
): Promise<StoredSets> {
  const { choices, profiles, revisions } = database.tables;
  return database.snapshot(async (db) => {
    const [current] = await db
      .select()
      .from(revisions)
      .where(eq(revisions.userDigest, digestOf(user)));
    const { revision = 0, active = '', mode = NO_CHOICES.mode } = current ?? {};
    const names = new Set(withActive ? [...wanted, active] : wanted);
    const sets = new Map<string, StoredSet>(names.delete('') ? [['', { mode, choices: [] }]] : []);
    if (!current) return { revision, active, sets };
    for (const batch of inBatches([...names])) {
      const found = await db
        .select()
        .from(profiles)
        .where(and(eq(profiles.user, user), inArray(profiles.name, batch)));
      for (const profile of found) sets.set(profile.name, { mode: profile.mode, choices: [] });
    }
    for (const batch of inBatches([...sets.keys()])) {
      const rows = await db
        .select({ profile: choices.profile, group: choices.group, tool: choices.tool, enabled: choices.enabled })
        .from(choices)
        .where(and(eq(choices.user, user), inArray(choices.profile, batch)))
        .orderBy(choices.profile, choices.group, choices.tool);
      for (const { profile, group, tool, enabled } of rows) sets.get(profile)?.choices.push({ group, tool, enabled });
    }
    return { revision, active, sets };
  });
}

export function createChoiceStore(database: Database): ChoiceStore {
  const { tables } = database;
  const { choices, profiles } = tables;

  function clearedBy(clear: string): SQL | undefined {
    if (clear === 'all') return undefined;
    return clear === 'builtin' ? like(choices.group, 'builtin:%') : eq(choices.group, clear);
  }

  async function apply(
    { db, revision, active, refuse }: RevisionContext<ChoiceRefusal>,
    user: string,
    { mode, clear, set = [] }: ChoiceChange,
    { profile = '', ifRevision, ifActive, maxRows, maxProfileRows = maxRows }: ChoiceGuard,
  ): Promise<number> {
    if (ifRevision !== undefined && ifRevision !== revision - 1) refuse('stale');
    if (ifActive !== undefined && ifActive !== active) refuse('moved');
    const isProfile = and(eq(profiles.user, user), eq(profiles.name, profile));
    const [named] = profile === '' ? [] : await db.select().from(profiles).where(isProfile);
    if (profile !== '' && !named) refuse('missing');
    const inSet = and(eq(choices.user, user), eq(choices.profile, profile));
    if (clear !== undefined) await db.delete(choices).where(and(inSet, clearedBy(clear)));
    if (set.length === 0 && !named) return revision;
    await putRows(db, tables, { user, profile }, set);
    const size = (await db.select({ rows: count() }).from(choices).where(inSet))[0]?.rows ?? 0;
    if (set.length > 0 && size > maxRows) refuse('full');
    if (!named) return revision;
    await db.update(profiles).set({ size, mode }).where(isProfile);
    if (size > named.size && (await countProfileRows(db, tables, user)).rows > maxProfileRows) refuse('profiles full');
    return revision;
  }

  return {
    write: (user, change, guard) =>
      withNextRevision<number, ChoiceRefusal>(
        database,
        { user, mode: guard.profile ? undefined : change.mode },
        (context) => apply(context, user, change, guard),
      ),
  };
}
