import { sql } from 'drizzle-orm';
import { NO_CHOICES } from '../../../core/choices.js';
import type { Database, Queries } from '../database.js';
import { KEY_ID_LENGTH } from '../encryption/keyring.js';
import { loadKeyring } from '../encryption/load-keyring.js';
import type { StoreConfig } from '../open-database.js';
import { type Row, TABLE_NAMES, type TableName } from './format.js';
import { readBackup } from './read-backup.js';

const ROWS_PER_INSERT = 500;

async function refuseUnlessEmpty(db: Queries, { tables, label }: Database): Promise<void> {
  // Any start of a gateway fills these.
  const filledByItself = ['listings', 'baselines', 'baselineTools'];
  for (const name of TABLE_NAMES.filter((each) => !filledByItself.includes(each))) {
    if ((await db.select().from(tables[name]).limit(1)).length === 0) continue;
    throw new Error(`The database ${label} is not empty. To replace all that it holds, add --replace.`);
  }
}

async function insert(db: Queries, { tables }: Database, name: TableName, rows: Row[]): Promise<void> {
  const { revisions } = tables;
  const inserting = db.insert(tables[name]).values(rows as never[]);
  if (name !== 'revisions') return void (await inserting);
  // Open pages remember the revision of the data that is being replaced, and go by the rule that it only grows.
  const revision = sql`CASE WHEN excluded.revision > ${revisions.revision} THEN excluded.revision ELSE ${revisions.revision} END`;
  await inserting.onConflictDoUpdate({
    target: revisions.userDigest,
    set: { revision, mode: sql`excluded.mode`, active: sql`excluded.active_profile` },
  });
}

/** Loads all of a backup or none of it. Resolves to the number of rows. No gateway may be using the database. */
export function restoreBackup(
  database: Database,
  config: StoreConfig,
  file: string,
  replaces: boolean,
): Promise<number> {
  const { tables } = database;
  return database.transaction(async (db) => {
    if (!replaces) await refuseUnlessEmpty(db, database);
    for (const name of TABLE_NAMES) if (name !== 'revisions') await db.delete(tables[name]);
    await db
      .update(tables.revisions)
      .set({ revision: sql`${tables.revisions.revision} + 1`, mode: NO_CHOICES.mode, active: '' });

    const keyIds = new Set<string>();
    let batch: { name: TableName; rows: Row[] } | undefined;
    let count = 0;
    for await (const [name, row] of readBackup(file, tables)) {
      if (batch && (batch.name !== name || name === 'listings' || batch.rows.length === ROWS_PER_INSERT)) {
        await insert(db, database, batch.name, batch.rows);
        batch = undefined;
      }
      batch ??= { name, rows: [] };
      batch.rows.push(row);
      if (typeof row.sealed === 'string') keyIds.add(row.sealed.slice(0, KEY_ID_LENGTH));
      count++;
    }
    if (batch) await insert(db, database, batch.name, batch.rows);
    if (keyIds.size > 0) loadKeyring(config, [...keyIds], `The backup ${file}`);
    return count;
  });
}
