import { and, eq, type SQL, sql } from 'drizzle-orm';
import type { Database } from '../database.js';
import { KEY_ID_LENGTH, type Keyring } from './keyring.js';

const SEALED_TABLES = ['servers', 'vault'] as const;
const ROWS_PER_PAGE = 200;

type SealedTable = Database['tables'][(typeof SEALED_TABLES)[number]];

function keyIdIn(table: SealedTable): SQL<string> {
  return sql`substr(${table.sealed}, 1, ${sql.raw(String(KEY_ID_LENGTH))})`;
}

export async function keyIdsInUse({ tables, read }: Database): Promise<string[]> {
  const ids = new Set<string>();
  for (const name of SEALED_TABLES) {
    const table = tables[name];
    for (const { id } of await read((db) => db.selectDistinct({ id: keyIdIn(table) }).from(table))) ids.add(id);
  }
  return [...ids];
}

/** Moves every value to the sealing key, and tells how many moved. A value that changes meanwhile is left alone. */
export async function reseal(
  { tables, read, transaction }: Database,
  keyring: Keyring,
  signal: AbortSignal,
): Promise<{ moved: number; damaged: number }> {
  const counts = { moved: 0, damaged: 0 };
  for (const name of SEALED_TABLES) {
    const table = tables[name];
    const columns = { owner: table.owner, id: table.id, sealed: table.sealed };
    for (let after: SQL | undefined; ; ) {
      signal.throwIfAborted();
      const isOld = and(sql`${keyIdIn(table)} <> ${keyring.sealingId}`, after);
      const rows = await read((db) =>
        db.select(columns).from(table).where(isOld).orderBy(table.owner, table.id).limit(ROWS_PER_PAGE),
      );
      const last = rows.at(-1);
      if (!last) break;
      after = sql`(${table.owner}, ${table.id}) > (${sql.param(last.owner, table.owner)}, ${sql.param(last.id, table.id)})`;
      await transaction(async (db) => {
        for (const { owner, id, sealed } of rows) {
          const fresh = sealAgain(keyring, [name, owner, id], sealed);
          const isUnchanged = and(eq(table.owner, owner), eq(table.id, id), eq(table.sealed, sealed));
          if (fresh) await db.update(table).set({ sealed: fresh }).where(isUnchanged);
          counts[fresh ? 'moved' : 'damaged']++;
        }
      });
    }
  }
  return counts;
}

/** One damaged value must not keep the others under a retired key. */
function sealAgain(keyring: Keyring, context: string[], sealed: string): string | undefined {
  try {
    return keyring.seal(context, keyring.open(context, sealed));
  } catch {
    return undefined;
  }
}
