import { and, eq, gt, lt, sql } from 'drizzle-orm';
import { NO_CHOICES } from '../../../core/choices.js';
import { type Bus, finishAll } from '../../kernel/bus.js';
import type { Database, Queries, Tables } from '../database.js';
import type { UserStore } from '../store.js';
import { USER_CHANGED, USER_ERASED } from '../topics.js';
import type { CallStore } from './calls.js';
import { eraseKnownTools } from './known-tools.js';
import { digestOf } from './revisions.js';

async function erase(db: Queries, tables: Tables, user: string): Promise<void> {
  const { revisions, choices, tokens, reminders, sessions, servers, vault, listings, users } = tables;
  const owner = `user:${user}`;
  await db
    .update(revisions)
    .set({ revision: sql`${revisions.revision} + 1`, mode: NO_CHOICES.mode, active: '' })
    .where(eq(revisions.userDigest, digestOf(user)));
  for (const table of [choices, tokens, reminders, sessions]) await db.delete(table).where(eq(table.user, user));
  await db.delete(tables.profiles).where(eq(tables.profiles.user, user));
  for (const table of [servers, vault]) await db.delete(table).where(eq(table.owner, owner));
  await db.delete(tables.spending).where(eq(tables.spending.user, user));
  // The keys that start with `["owner",`: a hyphen is the next byte after a comma.
  const opening = `[${JSON.stringify(owner)}`;
  await db.delete(listings).where(and(gt(listings.key, `${opening},`), lt(listings.key, `${opening}-`)));
  await eraseKnownTools(db, tables, user);
  await db.delete(users).where(eq(users.id, user));
}

export function createUserStore({ tables, read, write, transaction }: Database, calls: CallStore, bus: Bus): UserStore {
  const { users } = tables;
  return {
    find: async (user) => (await read((db) => db.select().from(users).where(eq(users.id, user))))[0],
    async put(id, { org, disabled, seenAt }) {
      await write((db) =>
        db
          .insert(users)
          .values({ id, org, disabled: disabled ?? false, seenAt })
          .onConflictDoUpdate({ target: users.id, set: { id, org, disabled, seenAt } }),
      );
    },
    list({ org, after, limit }) {
      const inOrg = org === undefined ? undefined : eq(users.org, org);
      const isLater = after === undefined ? undefined : gt(users.id, after);
      return read((db) => db.select().from(users).where(and(inOrg, isLater)).orderBy(users.id).limit(limit));
    },
    async erase(user) {
      // A long record goes bit by bit: in the transaction it would hold everyone up.
      await calls.removeOf(user);
      await transaction((db) => erase(db, tables, user));
      await finishAll([bus.publish(USER_CHANGED, { user }), bus.publish(USER_ERASED, { user })]);
    },
  };
}
