import { and, eq, lte, type SQL } from 'drizzle-orm';
import type { Reminder } from '../../../core/wire.js';
import type { Database } from '../../store/database.js';
import type { SchemaBuilder } from '../../store/schema-builder.js';
import { defineTables, deleteUserRows, type TablesOf } from '../../store/table-set.js';

export const REMINDER_TABLES = defineTables(
  ({ table, text, integer, index }: SchemaBuilder) => ({
    reminders: table(
      'reminders',
      {
        id: text().primaryKey(),
        user: text('user_id').notNull(),
        message: text().notNull(),
        dueAt: integer('due_at').notNull(),
      },
      (t) => [index('reminders_by_user').on(t.user, t.dueAt)],
    ),
  }),
  { reminders: { backup: true, eraseUser: deleteUserRows } },
);

type Tables = TablesOf<typeof REMINDER_TABLES>;

export interface ReminderStore {
  add(user: string, reminder: Reminder): Promise<void>;
  /** Soonest first. */
  list(user: string): Promise<Reminder[]>;
  remove(user: string, id: string): Promise<boolean>;
  /** Removes and returns what is due. Of several concurrent callers, only one gets each reminder. */
  claimDue(user: string, now: number): Promise<Reminder[]>;
}

function soonestFirst(rows: Tables['reminders']['$inferSelect'][]): Reminder[] {
  return rows
    .sort((a, b) => a.dueAt - b.dueAt)
    .map(({ id, message, dueAt }) => ({ id, message, dueAt: new Date(dueAt).toISOString() }));
}

export function createReminderStore({ tables: { reminders }, read, write }: Database<Tables>): ReminderStore {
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
