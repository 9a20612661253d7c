import { eq, lt, sql } from 'drizzle-orm';
import type { BetterSQLite3Database } from 'drizzle-orm/better-sqlite3';
import type { SessionStore } from '../store.js';
import { sessions } from './schema.js';

export function createSessionStore(db: BetterSQLite3Database): SessionStore {
  const withId = eq(sessions.id, sql.placeholder('id'));
  const find = db.select().from(sessions).where(withId).prepare();
  const touch = db
    .update(sessions)
    .set({ usedAt: sql`${sql.placeholder('usedAt')}` })
    .where(withId)
    .prepare();
  const idsOf = db
    .select({ id: sessions.id })
    .from(sessions)
    .where(eq(sessions.user, sql.placeholder('user')))
    .orderBy(sessions.usedAt)
    .prepare();
  return {
    async add(record) {
      db.insert(sessions).values(record).run();
    },
    find: async (id) => find.get({ id }),
    idsOf: async (user) => idsOf.all({ user }).map(({ id }) => id),
    async update(id, state) {
      db.update(sessions).set({ state }).where(eq(sessions.id, id)).run();
    },
    async touch(ids, usedAt) {
      db.transaction(() => {
        for (const id of ids) touch.run({ id, usedAt });
      });
    },
    async remove(id) {
      db.delete(sessions).where(eq(sessions.id, id)).run();
    },
    async removeUnusedSince(time) {
      const gone = db.delete(sessions).where(lt(sessions.usedAt, time)).returning({ id: sessions.id }).all();
      return gone.map(({ id }) => id);
    },
  };
}
