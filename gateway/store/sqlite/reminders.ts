import { and, eq, lte } from 'drizzle-orm';
import type { BetterSQLite3Database } from 'drizzle-orm/better-sqlite3';
import type { Reminder } from '../../../core/wire.js';
import type { ReminderStore } from '../store.js';
import { reminders } from './schema.js';

function soonestFirst(rows: (typeof reminders.$inferSelect)[]): Reminder[] {
  return rows
    .sort((a, b) => a.dueAt - b.dueAt)
    .map(({ id, message, dueAt }) => ({ id, message, dueAt: new Date(dueAt).toISOString() }));
}

export function createReminderStore(db: BetterSQLite3Database): ReminderStore {
  return {
    async add(user, { id, message, dueAt }) {
      db.insert(reminders)
        .values({ id, user, message, dueAt: Date.parse(dueAt) })
        .run();
    },
    list: async (user) => soonestFirst(db.select().from(reminders).where(eq(reminders.user, user)).all()),
    async remove(user, id) {
      return (
        db
          .delete(reminders)
          .where(and(eq(reminders.user, user), eq(reminders.id, id)))
          .run().changes > 0
      );
    },
    async claimDue(user, now) {
      const isDue = and(eq(reminders.user, user), lte(reminders.dueAt, now));
      return soonestFirst(db.delete(reminders).where(isDue).returning().all());
    },
  };
}
