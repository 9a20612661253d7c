// Locks on a data folder. They are SQLite's file locks, which the system lets go of however their holder ends, so
// none is ever stale.
import { existsSync, mkdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type Database from 'better-sqlite3';

/** The gateway has an exclusive lock on `gateway`. Every `toolbay stdio` has a shared lock on `clients`. */
type LockName = 'gateway' | 'clients';

export interface Lock {
  release(): void;
}

const fileOf = (data: string, name: LockName): string => join(data, `${name}.lock`);

function acquire(data: string, name: LockName, kind: 'exclusive' | 'shared', waitMs = 0): Lock | undefined {
  let database: Database.Database | undefined;
  try {
    mkdirSync(data, { recursive: true, mode: 0o700 });
    // Loaded here, because a replica on PostgreSQL takes no lock.
    const Sqlite: typeof Database = createRequire(import.meta.url)('better-sqlite3');
    database = new Sqlite(fileOf(data, name), { timeout: waitMs });
    database.exec(
      kind === 'exclusive' ? 'PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE' : 'BEGIN; SELECT 1 FROM sqlite_master',
    );
    return { release: () => void database?.close() };
  } catch (error) {
    database?.close();
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === 'SQLITE_BUSY') return undefined;
    throw new Error(`Cannot use the data folder ${data}: ${message}. Name another with --data.`);
  }
}

function isLocked(data: string, name: LockName, kind: 'exclusive' | 'shared'): boolean {
  if (!existsSync(fileOf(data, name))) return false;
  const lock = acquire(data, name, kind);
  lock?.release();
  return !lock;
}

export function lockForGateway(data: string): Lock | undefined {
  return acquire(data, 'gateway', 'exclusive');
}

export function hasGateway(data: string): boolean {
  return isLocked(data, 'gateway', 'shared');
}

export function lockForClient(data: string): Lock | undefined {
  return acquire(data, 'clients', 'shared', 5000);
}

export function hasClients(data: string): boolean {
  return isLocked(data, 'clients', 'exclusive');
}
