import { createHash } from 'node:crypto';
import { and, between, count, eq, inArray, notExists, type SQL, sql } from 'drizzle-orm';
import { type Database, inBatches, type Queries, type Work } from '../database.js';
import type { BaselineKey, Fingerprints, KnownTool, KnownToolStore } from '../known-tool-store.js';
import type { CoreTables } from '../schema.js';

/** What an acceptance takes up besides its definition. */
const ROW_CHARACTERS = 200;

class OverLimit extends Error {}

function digestOf(tools: readonly KnownTool[]): string {
  const lines = tools.map(({ tool, fingerprint }) => `${fingerprint} ${JSON.stringify(tool)}`);
  return createHash('sha256').update(lines.sort().join('\n')).digest('base64url');
}

/** Removes baselines, and the lists that no other baseline shares. */
export async function removeBaselines(
  db: Queries,
  { baselines, baselineTools }: CoreTables,
  which: SQL,
): Promise<void> {
  const removed = await db.delete(baselines).where(which).returning({ digest: baselines.digest });
  const isUnused = notExists(db.select().from(baselines).where(eq(baselines.digest, baselineTools.digest)));
  for (const digests of inBatches([...new Set(removed.map(({ digest }) => digest))]))
    await db.delete(baselineTools).where(and(inArray(baselineTools.digest, digests), isUnused));
}

export function createKnownToolStore({ tables, read, transaction }: Database): KnownToolStore {
  const { baselines, baselineTools, acceptances } = tables;
  const inUse = new Map<string, WeakRef<Fingerprints>>();
  const unused = new FinalizationRegistry<string>((digest) => inUse.get(digest)?.deref() ?? inUse.delete(digest));
  const isAt = ({ user, source }: BaselineKey, table: typeof baselines | typeof acceptances): SQL | undefined =>
    and(eq(table.user, user), eq(table.source, source));

  function share(digest: string, tools: readonly Omit<KnownTool, 'definition'>[]): Fingerprints {
    const known = inUse.get(digest)?.deref();
    if (known) return known;
    const fingerprints = new Map(tools.map(({ tool, fingerprint }) => [tool, fingerprint]));
    inUse.set(digest, new WeakRef(fingerprints));
    unused.register(fingerprints, digest);
    return fingerprints;
  }

  async function findDigest(key: BaselineKey): Promise<string | undefined> {
    return (await read((db) => db.select().from(baselines).where(isAt(key, baselines))))[0]?.digest;
  }

  async function readBaseline(key: BaselineKey): Promise<Fingerprints | undefined> {
    const digest = await findDigest(key);
    if (digest === undefined) return undefined;
    const { tool, fingerprint } = baselineTools;
    const readRows: Work<Omit<KnownTool, 'definition'>[]> = (db) =>
      db.select({ tool, fingerprint }).from(baselineTools).where(eq(baselineTools.digest, digest));
    return inUse.get(digest)?.deref() ?? share(digest, await read(readRows));
  }

  /** Whether another baseline has this list. That one is locked, or its removal could take the list away meanwhile. */
  async function lockOtherBaseline(db: Queries, key: BaselineKey, digest: string): Promise<boolean> {
    const isOther = and(eq(baselines.digest, digest), sql`not (${isAt(key, baselines)})`);
    const [other] = await db.select().from(baselines).where(isOther).limit(1);
    if (!other) return false;
    // An update that changes nothing takes the lock, because SQLite has no SELECT FOR UPDATE.
    const locking = db
      .update(baselines)
      .set({ digest })
      .where(and(isAt(other, baselines), isOther));
    return (await locking.returning()).length > 0;
  }

  return {
    readBaseline,
    async addBaseline(key, tools, maxBaselines) {
      const digest = digestOf(tools);
      const isAdded = await transaction(async (db) => {
        const [total] = await db.select({ rows: count() }).from(baselines).where(eq(baselines.user, key.user));
        if ((total?.rows ?? 0) >= maxBaselines) return false;
        const adding = db.insert(baselines).values({ user: key.user, source: key.source, digest });
        if ((await adding.onConflictDoNothing().returning()).length === 0) return false;
        if (await lockOtherBaseline(db, key, digest)) return true;
        // Sorted, or two transactions that add the same list could deadlock.
        for (const batch of inBatches([...tools].sort((a, b) => (a.tool < b.tool ? -1 : 1)))) {
          const rows = batch.map((tool) => ({ ...tool, digest }));
          await db.insert(baselineTools).values(rows).onConflictDoNothing();
        }
        return true;
      });
      return isAdded ? share(digest, tools) : readBaseline(key);
    },
    async findInBaseline(key, tool) {
      const digest = await findDigest(key);
      if (digest === undefined) return undefined;
      const matches = and(eq(baselineTools.digest, digest), eq(baselineTools.tool, tool));
      return (await read((db) => db.select().from(baselineTools).where(matches)))[0];
    },
    async listBaselines(user) {
      const rows = await read((db) => db.select().from(baselines).where(eq(baselines.user, user)));
      return rows.map(({ source }) => source);
    },
    listAccepted(user) {
      const { source, tool, fingerprint } = acceptances;
      return read((db) => db.select({ source, tool, fingerprint }).from(acceptances).where(eq(acceptances.user, user)));
    },
    async findAccepted(key, tool) {
      const matches = and(isAt(key, acceptances), eq(acceptances.tool, tool));
      return (await read((db) => db.select().from(acceptances).where(matches)))[0];
    },
    async accept(user, tools, maxCharacters) {
      const writing = transaction(async (db) => {
        for (const batch of inBatches(tools)) {
          await db
            .insert(acceptances)
            .values(batch.map((tool) => ({ ...tool, user })))
            .onConflictDoUpdate({
              target: [acceptances.user, acceptances.source, acceptances.tool],
              set: { fingerprint: sql`excluded.fingerprint`, definition: sql`excluded.definition` },
            });
        }
        const size = sql`sum(length(${acceptances.definition}) + ${sql.raw(String(ROW_CHARACTERS))})`.mapWith(Number);
        const [total] = await db.select({ size }).from(acceptances).where(eq(acceptances.user, user));
        if ((total?.size ?? 0) > maxCharacters) throw new OverLimit();
        return true;
      });
      return writing.catch((error: unknown) => (error instanceof OverLimit ? false : Promise.reject(error)));
    },
    forget(source) {
      // Its variants are longer arrays with the same start. They sort just before it, since `,` sorts before `]`.
      const first = `${source.slice(0, -1)},`;
      return transaction(async (db) => {
        await db.delete(acceptances).where(between(acceptances.source, first, source));
        await removeBaselines(db, tables, between(baselines.source, first, source));
      });
    },
  };
}
