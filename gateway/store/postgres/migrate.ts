import { readMigrationFiles } from 'drizzle-orm/migrator';
import type pg from 'pg';
import { packageFile } from '../../kernel/package-files.js';
import { NEVER_USED, NEWER_RELEASE } from '../failures.js';

const MIGRATIONS = packageFile('gateway/store/migrations/postgres');
/** Any number will do that no other program locks. These are the bytes of "toolbay". */
const LOCK = 0x746f6f6c626179n;

/** Under a lock, which Drizzle's own runner does not take, so that replicas that start together migrate once. */
export async function migrate(client: pg.ClientBase, mustExist: boolean): Promise<void> {
  const migrations = readMigrationFiles({ migrationsFolder: MIGRATIONS });
  await client.query(`BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(${LOCK})`);
  const [found] = (
    await client.query(`SELECT current_setting('server_encoding') AS encoding,
      EXISTS (SELECT FROM pg_namespace WHERE nspname = 'toolbay') AS has_schema,
      EXISTS (SELECT FROM pg_tables WHERE schemaname = 'toolbay' AND tablename = 'migrations') AS has_table`)
  ).rows;
  if (!['UTF8', 'SQL_ASCII'].includes(found.encoding)) throw new Error(`its encoding is ${found.encoding}, not UTF8`);
  if (mustExist && !found.has_table) throw new Error(NEVER_USED);
  // "IF NOT EXISTS" would need the right to create even when there is nothing to create.
  if (!found.has_schema) await client.query('CREATE SCHEMA toolbay');
  if (!found.has_table) await client.query('CREATE TABLE toolbay.migrations (number integer PRIMARY KEY)');
  const applied = (await client.query('SELECT number FROM toolbay.migrations')).rows.length;
  if (applied > migrations.length) throw new Error(NEWER_RELEASE);
  for (const [index, { sql }] of [...migrations.entries()].slice(applied)) {
    for (const statement of sql) await client.query(statement);
    await client.query('INSERT INTO toolbay.migrations VALUES ($1)', [index + 1]);
  }
  await client.query('COMMIT');
}
