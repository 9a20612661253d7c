import type pg from 'pg';
import type { Connection } from '../database.js';

export interface PostgresConnection extends Connection {
  /** A connection outside the pool, not yet connected. */
  newClient(name: string): pg.Client;
  /** Runs a statement that only PostgreSQL has. */
  query<Row extends pg.QueryResultRow>(text: string, values: unknown[]): Promise<Row[]>;
  /** Called when a write failed in a way that leaves open whether it was committed. */
  onUncertainWrite(): void;
}
