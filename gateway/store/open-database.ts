import type { Database } from './database.js';

export interface StoreConfig {
  readonly data: string;
  readonly database?: string;
  readonly encryptionKeys?: readonly string[];
}

export interface DatabaseOptions {
  /** Lifts the time limits, for work on the whole database. */
  isPatient?: boolean;
  /** Refuses to set up a new database, as a mistyped name would. */
  mustExist?: boolean;
}

/** Opens the database and brings it up to this release's format. Only its own driver is loaded. */
export async function openDatabase({ data, database }: StoreConfig, options: DatabaseOptions = {}): Promise<Database> {
  if (database === undefined) return (await import('./sqlite/open.js')).openSqlite(data, options);
  return (await import('./postgres/open.js')).openPostgres(database, options);
}
