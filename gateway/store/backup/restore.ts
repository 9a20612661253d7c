import { sql } from 'drizzle-orm';
import type { PgTable } from 'drizzle-orm/pg-core';
import { NO_CHOICES } from '../../../core/choices.js';
import type { Database, Queries, StoreConfig } from '../database.js';
import { KEY_ID_LENGTH } from '../encryption/keyring.js';
import { loadKeyring } from '../encryption/load-keyring.js';
import type { CoreTables } from '../schema.js';
import type { DatabaseWithRules, Row } from '../table-set.js';
import { type BackedUpTable, backedUpTables } from './format.js';
import { readBackup } from './read-backup.js';

async function insert(db: Queries, { tables, selectRows }: Database, table: PgTable, rows: Row[]): Promise<void> {
  const { revisions } = tables;
  const inserting = db.insert(table).select(selectRows(table, rows));
  if (table !== revisions) return void (await inserting);
  // Open pages remember the revision of the data that is being replaced, and rely on it never going down.
  const revision = sql`CASE WHEN excluded.revision > ${revisions.revision} THEN excluded.revision ELSE ${revisions.revision} END`;
  await inserting.onConflictDoUpdate({
    target: revisions.userDigest,
    set: { revision, mode: sql`excluded.mode`, active: sql`excluded.active_profile` },
  });
}

/** Loads all of a backup or none of it. Resolves to the number of rows. No gateway may be using the database. */
export function restoreBackup(
  database: DatabaseWithRules<CoreTables>,
  config: StoreConfig,
  file: string,
  replaces: boolean,
): Promise<number> {
  const { revisions } = database.tables;
  const targets = backedUpTables(database.rules);
  return database.transaction(async (db) => {
    for (const { table, isFilledAtStart } of targets.values()) {
      if (!replaces && !isFilledAtStart && (await db.select().from(table).limit(1)).length > 0)
        throw new Error(`The database ${database.label} is not empty. To replace all that it holds, add --replace.`);
      if (table !== revisions) await db.delete(table);
    }
    await db.update(revisions).set({ revision: sql`${revisions.revision} + 1`, mode: NO_CHOICES.mode, active: '' });

    const keyIds = new Set<string>();
    let batch: { target: BackedUpTable; rows: Row[] } | undefined;
    let count = 0;
    for await (const [target, row] of readBackup(file, targets)) {
      if (batch && (batch.target !== target || batch.rows.length === target.pageSize)) {
        await insert(db, database, batch.target.table, batch.rows);
        batch = undefined;
      }
      batch ??= { target, rows: [] };
      batch.rows.push(row);
      if (typeof row.sealed === 'string') keyIds.add(row.sealed.slice(0, KEY_ID_LENGTH));
      count++;
    }
    if (batch) await insert(db, database, batch.target.table, batch.rows);
    if (keyIds.size > 0) loadKeyring(config, [...keyIds], `The backup ${file}`);
    return count;
  });
}
