import { sql } from 'drizzle-orm';
import { DrizzleQueryError } from 'drizzle-orm/errors';
import { drizzle } from 'drizzle-orm/node-postgres';
import pg from 'pg';
import { isOutage, messageOf } from '../../kernel/errors.js';
import type { Database, Work } from '../database.js';
import { codeOf } from '../failures.js';
import type { DatabaseOptions } from '../open-database.js';
import { failInTranslation, translate } from './failures.js';
import { migrate } from './migrate.js';
import * as schema from './schema.js';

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

export interface PostgresDatabase extends Database {
  /** A connection outside the pool, not yet connected. */
  newClient(name: string): pg.Client;
  /** Runs a statement that is PostgreSQL's own. */
  query<Row extends pg.QueryResultRow>(text: string, values: unknown[]): Promise<Row[]>;
  /** Called when a write failed in a way that leaves open whether it was committed. */
  onDoubt(): void;
}

/** A broken connection also fails its next query, which is where it is dealt with. */
function ignore(): void {}

function labelOf(url: string): string {
  const { protocol, host, pathname } = new URL(url);
  return `${protocol}//${host}${pathname}`;
}

async function prepare(client: pg.Client, label: string, mustExist: boolean): Promise<void> {
  try {
    await client.connect();
    await migrate(client, mustExist);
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

export async function openPostgres(
  url: string,
  { isPatient, mustExist = false }: DatabaseOptions,
): Promise<PostgresDatabase> {
  const settings: pg.ClientConfig = { connectionString: url, connectionTimeoutMillis: CONNECT_MS, keepAlive: true };
  const newClient = (name: string): pg.Client =>
    new pg.Client({ ...settings, application_name: name }).on('error', ignore);
  await prepare(newClient('toolbay migration'), labelOf(url), mustExist);
  const pool = new pg.Pool({
    ...settings,
    ...(!isPatient && TIME_LIMITS),
    application_name: 'toolbay',
    max: POOL_SIZE,
  });
  pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));
  const queries = drizzle(pool);

  function failInDoubt(thrown: unknown): never {
    const error = translate(thrown);
    if (isOutage(error)) database.onDoubt();
    throw error;
  }

  async function transact<T>(begin: string, work: Work<T>): Promise<T> {
    const client = await pool.connect().catch(failInTranslation);
    let isClean = false;
    try {
      await client.query(begin).catch(failInTranslation);
      let result: T;
      try {
        result = await work(drizzle(client));
      } catch (error) {
        // A connection whose query failed is dropped, which rolls back too and cannot hang.
        if (error instanceof DrizzleQueryError) throw translate(error);
        isClean = await client.query('ROLLBACK').then(Boolean, () => false);
        throw error;
      }
      await client.query('COMMIT').catch(failInDoubt);
      isClean = true;
      return result;
    } finally {
      client.release(!isClean);
    }
  }

  const database: PostgresDatabase = {
    label: labelOf(url),
    tables: schema,
    now: sql`(extract(epoch from clock_timestamp()) * 1000)::bigint`,
    queries,
    read: (work) => Promise.resolve(work(queries)).catch(failInTranslation),
    write: (work) => Promise.resolve(work(queries)).catch(failInDoubt),
    snapshot: (work) => transact('BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY', work),
    transaction: (work) => transact('BEGIN ISOLATION LEVEL READ COMMITTED', work),
    query: (text, values) => pool.query(text, values).then(({ rows }) => rows, failInTranslation),
    newClient,
    onDoubt: ignore,
    close: () => pool.end(),
  };
  return database;
}
