import { and, eq, type SQL } from 'drizzle-orm';
import type { BetterSQLite3Database } from 'drizzle-orm/better-sqlite3';
import type { ListingStore, ServerStore } from '../store.js';
import { listings, servers } from './schema.js';

export function createServerStore(db: BetterSQLite3Database): ServerStore {
  const is = (owner: string, id: string): SQL | undefined => and(eq(servers.owner, owner), eq(servers.id, id));
  return {
    list: async (owner) => db.select().from(servers).where(eq(servers.owner, owner)).orderBy(servers.id).all(),
    add: async (record) => db.insert(servers).values(record).onConflictDoNothing().run().changes > 0,
    update: async ({ owner, id, config }) => db.update(servers).set({ config }).where(is(owner, id)).run().changes > 0,
    remove: async (owner, id) => db.delete(servers).where(is(owner, id)).run().changes > 0,
  };
}

export function createListingStore(db: BetterSQLite3Database): ListingStore {
  return {
    async read(key, address) {
      const row = db.select().from(listings).where(eq(listings.key, key)).get();
      return row?.address === address ? row.listing : undefined;
    },
    async write(key, address, listing) {
      const set = { address, listing };
      db.insert(listings)
        .values({ key, ...set })
        .onConflictDoUpdate({ target: listings.key, set })
        .run();
    },
    async remove(key) {
      db.delete(listings).where(eq(listings.key, key)).run();
    },
  };
}
