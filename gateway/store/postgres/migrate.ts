import { setTimeout as sleep } from 'node:timers/promises';
import { readMigrationFiles } from 'drizzle-orm/migrator';
import type pg from 'pg';
import { packageFile } from '../../kernel/package-files.js';
import { NEVER_USED, NEWER_RELEASE, OLDER_RELEASE } from '../failures.js';
import { LEASE_MS } from './replicas.js';

const MIGRATIONS = packageFile('gateway/store/migrations/postgres');
/** Any number will do that no other program locks. These are the bytes of "toolbay". */
const LOCK = 0x746f6f6c626179n;

const POLL_MS = 250;

/** An earlier release cannot use the new tables. A replica that was killed counts as running until its lease ends. */
async function refuseWhileReplicasRun(client: pg.ClientBase): Promise<void> {
  const live = 'SELECT FROM toolbay.replicas WHERE expires_at > extract(epoch from clock_timestamp()) * 1000';
  for (let waitedMs = 0; waitedMs <= LEASE_MS; waitedMs += POLL_MS) {
    if ((await client.query(live)).rows.length === 0) return;
    await sleep(POLL_MS);
  }
  throw new Error(
    'it must be upgraded, but replicas of an earlier release are running. Stop them all first. Nothing was changed',
  );
}

/** Under a lock, which Drizzle's own runner does not take, so that replicas that start together migrate once. */
export async function migrate(client: pg.ClientBase, mustBeCurrent: boolean): Promise<void> {
  const migrations = readMigrationFiles({ migrationsFolder: MIGRATIONS });
  // The role may have a time limit of its own, which a large migration would pass.
  await client.query('BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL statement_timeout = 0');
  await client.query(`SELECT pg_advisory_xact_lock(${LOCK})`);
  const [found] = (
    await client.query(`SELECT current_setting('server_encoding') AS encoding,
      EXISTS (SELECT FROM pg_namespace WHERE nspname = 'toolbay') AS has_schema,
      EXISTS (SELECT FROM pg_tables WHERE schemaname = 'toolbay' AND tablename = 'migrations') AS has_table`)
  ).rows;
  if (!['UTF8', 'SQL_ASCII'].includes(found.encoding)) throw new Error(`its encoding is ${found.encoding}, not UTF8`);
  if (mustBeCurrent && !found.has_table) throw new Error(NEVER_USED);
  // "IF NOT EXISTS" would need the right to create even when there is nothing to create.
  if (!found.has_schema) await client.query('CREATE SCHEMA toolbay');
  if (!found.has_table) await client.query('CREATE TABLE toolbay.migrations (number integer PRIMARY KEY)');
  const applied = (await client.query('SELECT number FROM toolbay.migrations')).rows.length;
  if (applied > migrations.length) throw new Error(NEWER_RELEASE);
  if (mustBeCurrent && applied < migrations.length) throw new Error(OLDER_RELEASE);
  if (applied > 0 && applied < migrations.length) await refuseWhileReplicasRun(client);
  for (const [index, { sql }] of [...migrations.entries()].slice(applied)) {
    for (const statement of sql) await client.query(statement);
    await client.query('INSERT INTO toolbay.migrations VALUES ($1)', [index + 1]);
  }
  await client.query('COMMIT');
}
