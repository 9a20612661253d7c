import { closeSync, existsSync, mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { sql } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/better-sqlite3';
import { readMigrationFiles } from 'drizzle-orm/migrator';
import { messageOf } from '../../kernel/errors.js';
import { KeyedMutex } from '../../kernel/keyed-mutex.js';
import { packageFile } from '../../kernel/package-files.js';
import type { Database, Queries, Tables, Work } from '../database.js';
import { codeOf, driverErrorOf, NEVER_USED, NEWER_RELEASE, type Outage, unavailable } from '../failures.js';
import type { DatabaseOptions } from '../open-database.js';
import * as schema from './schema.js';

const MIGRATIONS = packageFile('gateway/store/migrations/sqlite');
const LONGEST_BUSY_MS = 5000;
const BUSY_PAUSE_MS = 5;

/** By the second word of SQLite's result code. */
const OUTAGES: Record<string, Outage> = {
  FULL: 'full',
  IOERR: 'unwritable',
  READONLY: 'unwritable',
  CANTOPEN: 'lost',
  BUSY: 'busy',
  CORRUPT: 'damaged',
  NOTADB: 'damaged',
};

/** Drizzle's own runner looks before it locks, so two processes that start together could both migrate. */
function migrate(client: Sqlite.Database): void {
  const migrations = readMigrationFiles({ migrationsFolder: MIGRATIONS });
  const countApplied = (): number => client.pragma('user_version', { simple: true }) as number;
  if (countApplied() === migrations.length) return;
  const applyMissing = client.transaction(() => {
    const applied = countApplied();
    if (applied > migrations.length) throw new Error(NEWER_RELEASE);
    for (const statement of migrations.slice(applied).flatMap(({ sql }) => sql)) client.exec(statement);
    client.pragma(`user_version = ${migrations.length}`);
  });
  applyMissing.immediate();
}

function openFile(folder: string, file: string): Sqlite.Database {
  let client: Sqlite.Database | undefined;
  try {
    // Only its owner may read it. SQLite gives its side files the same mode.
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    if (!existsSync(file)) closeSync(openSync(file, 'a', 0o600));
    client = new Sqlite(file);
    client.pragma('journal_mode = WAL');
    // An acknowledged change survives a power cut too.
    client.pragma('synchronous = FULL');
    // What is erased, or sealed under a retired key, does not linger in free pages.
    client.pragma('secure_delete = ON');
    migrate(client);
    // SQLite would wait for another writer with the event loop stopped.
    client.pragma('busy_timeout = 0');
    return client;
  } catch (error) {
    client?.close();
    throw new Error(`Cannot open the database ${file}: ${messageOf(error)}.`, { cause: error });
  }
}

async function withPatience<T>(attempt: () => PromiseLike<T>): Promise<T> {
  for (const deadline = Date.now() + LONGEST_BUSY_MS; ; await sleep(BUSY_PAUSE_MS)) {
    try {
      return await attempt();
    } catch (thrown) {
      const error = driverErrorOf(thrown);
      const outage = OUTAGES[/^SQLITE_([A-Z]+)/.exec(codeOf(error))?.[1] ?? ''];
      if (outage !== 'busy' || Date.now() > deadline) throw outage ? unavailable(outage, error) : error;
    }
  }
}

export function openSqlite(folder: string, { mustExist }: DatabaseOptions): Database {
  const file = join(folder, 'toolbay.db');
  if (mustExist && !existsSync(file)) throw new Error(`Cannot open the database ${file}: ${NEVER_USED}.`);
  const client = openFile(folder, file);
  const queries = drizzle(client) as unknown as Queries;
  // There is one connection, so a statement that did not wait its turn would join someone else's transaction.
  const turns = new KeyedMutex();
  const run = <T>(work: Work<T>): Promise<T> =>
    turns.take('', () => (client.open ? withPatience(() => work(queries)) : Promise.reject(unavailable('lost'))));

  function transact<T>(begin: string, work: Work<T>): Promise<T> {
    return run(async () => {
      client.exec(begin);
      try {
        const result = await work(queries);
        client.exec('COMMIT');
        return result;
      } finally {
        if (client.inTransaction) client.exec('ROLLBACK');
      }
    });
  }

  return {
    label: file,
    tables: schema satisfies Record<keyof Tables, unknown> as unknown as Tables,
    now: sql`cast(unixepoch('subsec') * 1000 as integer)`,
    queries,
    read: run,
    write: run,
    snapshot: (work) => transact('BEGIN', work),
    transaction: (work) => transact('BEGIN IMMEDIATE', work),
    close: () => turns.take('', async () => void client.close()),
  };
}
