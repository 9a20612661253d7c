import type { Database } from './database.js';

export interface StoreConfig {
  readonly data: string;
  readonly database?: string;
  readonly encryptionKeys?: readonly string[];
}

/** Opens the database and brings it up to this release's format. Only its own driver is loaded. */
export async function openDatabase(
  { data, database }: StoreConfig,
  options?: { isPatient: boolean },
): Promise<Database> {
  if (database === undefined) return (await import('./sqlite/open.js')).openSqlite(data);
  return (await import('./postgres/open.js')).openPostgres(database, options);
}
