import { eq, sql } from 'drizzle-orm';
import type { BetterSQLite3Database } from 'drizzle-orm/better-sqlite3';
import type { TokenStore } from '../store.js';
import { tokens } from './schema.js';

export function createTokenStore(db: BetterSQLite3Database): TokenStore {
  // Asked at each request and never cached, so that the command line can revoke a running gateway's tokens.
  const find = db
    .select()
    .from(tokens)
    .where(eq(tokens.hash, sql.placeholder('hash')))
    .prepare();
  return {
    async add(record) {
      db.insert(tokens).values(record).run();
    },
    find: async (hash) => find.get({ hash }),
    async list(user) {
      const whose = user === undefined ? undefined : eq(tokens.user, user);
      return db.select().from(tokens).where(whose).orderBy(tokens.createdAt, tokens.id).all();
    },
    remove: async (id) => db.delete(tokens).where(eq(tokens.id, id)).run().changes > 0,
  };
}
