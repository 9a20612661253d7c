import { and, eq, lte, type SQL } from 'drizzle-orm';
import type { Reminder } from '../../../core/wire.js';
import type { Database, Tables } from '../database.js';
import type { ReminderStore } from '../store.js';

function soonestFirst(rows: Tables['reminders']['$inferSelect'][]): Reminder[] {
  return rows
    .sort((a, b) => a.dueAt - b.dueAt)
    .map(({ id, message, dueAt }) => ({ id, message, dueAt: new Date(dueAt).toISOString() }));
}

export function createReminderStore({ tables: { reminders }, read, write }: Database): ReminderStore {
  const take = (user: string, which: SQL) =>
    write((db) =>
      db
        .delete(reminders)
        .where(and(eq(reminders.user, user), which))
        .returning(),
    );
  return {
    async add(user, { id, message, dueAt }) {
      await write((db) => db.insert(reminders).values({ id, user, message, dueAt: Date.parse(dueAt) }));
    },
    list: async (user) => soonestFirst(await read((db) => db.select().from(reminders).where(eq(reminders.user, user)))),
    remove: async (user, id) => (await take(user, eq(reminders.id, id))).length > 0,
    claimDue: async (user, now) => soonestFirst(await take(user, lte(reminders.dueAt, now))),
  };
}
