import type { DatabaseOptions, StoreConfig } from './database.js';
import type { CoreTables } from './schema.js';
import { buildTables, type DatabaseWithRules, type TableSet, type TablesOf } from './table-set.js';
import { CORE_TABLES } from './tables/core-tables.js';

/** Opens the database and brings it up to this release's format. Only its own driver is loaded. */
export async function openDatabase<Sets extends TableSet>(
  { data, database }: StoreConfig,
  featureTables: readonly Sets[],
  options: DatabaseOptions = {},
): Promise<DatabaseWithRules<CoreTables & TablesOf<Sets>>> {
  const driver = await (database === undefined ? import('./sqlite/open.js') : import('./postgres/open.js'));
  const { tables, rules } = buildTables([CORE_TABLES, ...featureTables], driver.schemaBuilder);
  const connection = await driver.connect(database ?? data, options);
  return Object.assign(connection, { tables: tables as CoreTables & TablesOf<Sets>, rules });
}
