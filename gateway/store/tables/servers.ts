import { and, eq, type SQL } from 'drizzle-orm';
import type { Database } from '../database.js';
import type { Keyring } from '../encryption/keyring.js';
import type { ServerRecord, ServerStore } from '../store.js';

export function createServerStore({ tables: { servers }, read, write }: Database, keyring: Keyring): ServerStore {
  const is = (owner: string, id: string): SQL | undefined => and(eq(servers.owner, owner), eq(servers.id, id));
  const seal = ({ owner, id, config }: ServerRecord): string =>
    keyring.seal(['servers', owner, id], JSON.stringify(config));
  return {
    async list(owner) {
      const rows = await read((db) => db.select().from(servers).where(eq(servers.owner, owner)).orderBy(servers.id));
      return rows.map(({ id, sealed }) => ({
        owner,
        id,
        config: JSON.parse(keyring.open(['servers', owner, id], sealed)),
      }));
    },
    async add(record) {
      const row = { owner: record.owner, id: record.id, sealed: seal(record) };
      return (await write((db) => db.insert(servers).values(row).onConflictDoNothing().returning())).length > 0;
    },
    async update(record) {
      const set = { sealed: seal(record) };
      return (
        (await write((db) => db.update(servers).set(set).where(is(record.owner, record.id)).returning())).length > 0
      );
    },
    remove: async (owner, id) => (await write((db) => db.delete(servers).where(is(owner, id)).returning())).length > 0,
  };
}
