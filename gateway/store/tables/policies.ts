import { eq } from 'drizzle-orm';
import type { Database } from '../database.js';
import type { PolicyStore } from '../store.js';

export function createPolicyStore({ tables: { policies }, read, write }: Database): PolicyStore {
  return {
    read: async (org) => (await read((db) => db.select().from(policies).where(eq(policies.org, org))))[0]?.policy,
    async write(org, policy) {
      await write((db) =>
        db.insert(policies).values({ org, policy }).onConflictDoUpdate({ target: policies.org, set: { policy } }),
      );
    },
    async remove(org) {
      await write((db) => db.delete(policies).where(eq(policies.org, org)));
    },
  };
}
