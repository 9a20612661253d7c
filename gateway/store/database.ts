import type { SQL } from 'drizzle-orm';
import type { NodePgDatabase } from 'drizzle-orm/node-postgres';
import type * as schema from './postgres/schema.js';

/** The tables that both databases have. */
export type Tables = Omit<typeof schema, 'replicas' | 'parcels'>;

/**
 * The part of Drizzle's query builder that is the same for both databases. Each query is written once, checked against
 * PostgreSQL's types, and tested on both.
 */
export type Queries = Pick<NodePgDatabase, 'select' | 'selectDistinct' | 'insert' | 'update' | 'delete'>;

export type Work<T> = (queries: Queries) => PromiseLike<T>;

/** One open database. Its failures come out as `unavailable`. */
export interface Database {
  /** Names it in a message, without a password. */
  readonly label: string;
  readonly tables: Tables;
  /** The database's own clock, in milliseconds since the epoch, on which all replicas agree. */
  readonly now: SQL<number>;
  /** For preparing a statement that `read` runs often. */
  readonly queries: Queries;
  /** Runs one statement that changes nothing. */
  read<T>(work: Work<T>): Promise<T>;
  /** Runs one statement, and resolves once it is durable. */
  write<T>(work: Work<T>): Promise<T>;
  /** Runs reads that all see the same moment. */
  snapshot<T>(work: Work<T>): Promise<T>;
  /** Commits all of `work`, or nothing if it throws. */
  transaction<T>(work: Work<T>): Promise<T>;
  close(): Promise<void>;
}

/** Both databases limit a statement's parameters. */
const ROWS_PER_STATEMENT = 500;

export function* inBatches<T>(rows: readonly T[]): Generator<T[]> {
  for (let start = 0; start < rows.length; start += ROWS_PER_STATEMENT)
    yield rows.slice(start, start + ROWS_PER_STATEMENT);
}
