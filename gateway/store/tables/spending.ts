import { and, eq, lt, lte, sql } from 'drizzle-orm';
import type { Database } from '../database.js';

/** Replicas' clocks differ a little, and a request may end after its period. */
const KEPT_AFTER_END_MS = 3_600_000;

export interface Spending {
  /** When the period ends. */
  endsAt: number;
  tokens: number;
}

/** The model tokens that each user has spent in a period, which is known by its end. */
export interface SpendingStore {
  list(user: string): Promise<Spending[]>;
  /** Adds the tokens unless the sum would pass `limit`. One statement, so it holds across requests and replicas. */
  reserve(user: string, spending: Spending, limit: number): Promise<boolean>;
  /** Corrects what was reserved, up or down. It never brings back the row of a user who was erased. */
  adjust(user: string, change: Spending): Promise<void>;
}

export function createSpendingStore({ tables: { spending }, read, write }: Database): SpendingStore {
  return {
    list: (user) =>
      read((db) =>
        db
          .select({ endsAt: spending.endsAt, tokens: spending.tokens })
          .from(spending)
          .where(eq(spending.user, user))
          .orderBy(spending.endsAt),
      ),
    async reserve(user, { endsAt, tokens }, limit) {
      if (tokens > limit) return false;
      const written = await write((db) =>
        db
          .insert(spending)
          .values({ user, endsAt, tokens })
          .onConflictDoUpdate({
            target: [spending.user, spending.endsAt],
            set: { tokens: sql`${spending.tokens} + ${tokens}` },
            setWhere: lte(spending.tokens, limit - tokens),
          })
          .returning(),
      );
      return written.length > 0;
    },
    async adjust(user, { endsAt, tokens }) {
      const sum = sql`${spending.tokens} + ${tokens}`;
      await write((db) =>
        db
          .update(spending)
          .set({ tokens: sql`case when ${sum} > 0 then ${sum} else 0 end` })
          .where(and(eq(spending.user, user), eq(spending.endsAt, endsAt))),
      );
    },
  };
}

export async function sweepSpending({ tables: { spending }, now, write }: Database): Promise<void> {
  await write((db) => db.delete(spending).where(lt(spending.endsAt, sql`${now} - ${KEPT_AFTER_END_MS}`)));
}
