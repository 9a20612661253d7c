import { getTableColumns, type SQL, sql } from 'drizzle-orm';
import { DrizzleQueryError } from 'drizzle-orm/errors';
import { drizzle } from 'drizzle-orm/node-postgres';
import type { PgTable } from 'drizzle-orm/pg-core';
import pg from 'pg';
import { isOutage, messageOf } from '../../kernel/errors.js';
import type { DatabaseOptions, Work } from '../database.js';
import { codeOf } from '../failures.js';
import type { PostgresConnection } from './connection.js';
import { throwTranslated, translate } from './failures.js';
import { migrate } from './migrate.js';

export { schemaBuilder } from './schema-builder.js';

const NOT_PERMITTED = '42501';
const POOL_SIZE = 10;
const CONNECT_MS = 5000;
const STATEMENT_MS = 10_000;
/** The server gives up first. The driver's own limit is for a server that has gone silent. */
const TIME_LIMITS: pg.ClientConfig = {
  statement_timeout: STATEMENT_MS,
  idle_in_transaction_session_timeout: STATEMENT_MS,
  query_timeout: STATEMENT_MS + 1000,
};

/** A broken connection also fails its next query, which is where it is dealt with. */
function ignore(): void {}

function labelOf(url: string): string {
  const { protocol, host, pathname } = new URL(url);
  return `${protocol}//${host}${pathname}`;
}

async function connectAndMigrate(client: pg.Client, label: string, mustBeCurrent: boolean): Promise<void> {
  try {
    await client.connect();
    await migrate(client, mustBeCurrent);
  } catch (error) {
    const remedy =
      codeOf(error) === NOT_PERMITTED ? ' The role must own the schema "toolbay", or have CREATE on the database.' : '';
    throw new Error(`Cannot open the database ${label}: ${messageOf(error) || codeOf(error)}.${remedy}`, {
      cause: error,
    });
  } finally {
    await client.end();
  }
}

/** Sends one array for each column. */
function selectRows(table: PgTable, rows: readonly Record<string, unknown>[]): SQL {
  const arrays = Object.entries(getTableColumns(table)).map(([field, column]) => {
    const values = rows.map((row) => (row[field] === null ? null : column.mapToDriverValue(row[field])));
    return sql`${sql.param(values)}::${sql.raw(column.getSQLType().replace(/ COLLATE .*/, ''))}[]`;
  });
  return sql`select * from unnest${arrays}`;
}

export async function connect(
  url: string,
  { withoutTimeouts, mustBeCurrent = false }: DatabaseOptions,
): Promise<PostgresConnection> {
  const settings: pg.ClientConfig = { connectionString: url, connectionTimeoutMillis: CONNECT_MS, keepAlive: true };
  const newClient = (name: string): pg.Client =>
    new pg.Client({ ...settings, application_name: name }).on('error', ignore);
  await connectAndMigrate(newClient('toolbay migration'), labelOf(url), mustBeCurrent);
  const pool = new pg.Pool({
    ...settings,
    ...(!withoutTimeouts && TIME_LIMITS),
    application_name: 'toolbay',
    max: POOL_SIZE,
  });
  pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));
  const queries = drizzle(pool);

  function throwAfterWrite(thrown: unknown): never {
    const error = translate(thrown);
    if (isOutage(error)) database.onUncertainWrite();
    throw error;
  }

  async function transact<T>(begin: string, work: Work<T>): Promise<T> {
    const client = await pool.connect().catch(throwTranslated);
    let isClean = false;
    try {
      await client.query(begin).catch(throwTranslated);
      let result: T;
      try {
        result = await work(drizzle(client));
      } catch (error) {
        // A connection whose query failed is dropped, which rolls back too and cannot hang.
        if (error instanceof DrizzleQueryError) throw translate(error);
        isClean = await client.query('ROLLBACK').then(Boolean, () => false);
        throw error;
      }
      await client.query('COMMIT').catch(throwAfterWrite);
      isClean = true;
      return result;
    } finally {
      client.release(!isClean);
    }
  }

  const database: PostgresConnection = {
    label: labelOf(url),
    now: sql`(extract(epoch from clock_timestamp()) * 1000)::bigint`,
    queries,
    read: (work) => Promise.resolve(work(queries)).catch(throwTranslated),
    write: (work) => Promise.resolve(work(queries)).catch(throwAfterWrite),
    snapshot: (work) => transact('BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY', work),
    transaction: (work) => transact('BEGIN ISOLATION LEVEL READ COMMITTED', work),
    query: (text, values) => pool.query(text, values).then(({ rows }) => rows, throwTranslated),
    selectRows,
    newClient,
    onUncertainWrite: ignore,
    close: () => pool.end(),
  };
  return database;
}
