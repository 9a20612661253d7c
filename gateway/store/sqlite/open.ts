import { closeSync, mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import Database from 'better-sqlite3';
import { drizzle } from 'drizzle-orm/better-sqlite3';
import { readMigrationFiles } from 'drizzle-orm/migrator';
import { messageOf } from '../../errors.js';
import type { Store } from '../store.js';
import { createChoiceStore } from './choices.js';
import { createReminderStore } from './reminders.js';
import { createListingStore, createServerStore } from './servers.js';
import { createSessionStore } from './sessions.js';
import { createTokenStore } from './tokens.js';

const MIGRATIONS = fileURLToPath(new URL('../migrations/sqlite', import.meta.url));

/** Drizzle's own runner looks before it locks, so two processes that start together could both migrate. */
function migrate(client: Database.Database): void {
  const migrations = readMigrationFiles({ migrationsFolder: MIGRATIONS });
  const applyMissing = client.transaction(() => {
    const applied = client.pragma('user_version', { simple: true }) as number;
    if (applied > migrations.length) throw new Error('a newer release of Toolbay wrote it. Upgrade Toolbay');
    if (applied === migrations.length) return;
    for (const statement of migrations.slice(applied).flatMap(({ sql }) => sql)) client.exec(statement);
    client.pragma(`user_version = ${migrations.length}`);
  });
  applyMissing.immediate();
}

function openDatabase(folder: string): Database.Database {
  const file = join(folder, 'toolbay.db');
  let client: Database.Database | undefined;
  try {
    // It holds servers' credentials, so only its owner may read it. SQLite gives its side files the same mode.
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    closeSync(openSync(file, 'a', 0o600));
    client = new Database(file);
    client.pragma('journal_mode = WAL');
    // An acknowledged change survives a power cut too.
    client.pragma('synchronous = FULL');
    migrate(client);
    return client;
  } catch (error) {
    client?.close();
    throw new Error(`Cannot open the database ${file}: ${messageOf(error)}.`, { cause: error });
  }
}

export function openSqliteStore(folder: string): Store {
  const client = openDatabase(folder);
  const db = drizzle(client);
  return {
    choices: createChoiceStore(db),
    servers: createServerStore(db),
    listings: createListingStore(db),
    tokens: createTokenStore(db),
    reminders: createReminderStore(db),
    sessions: createSessionStore(db),
    async close() {
      client.close();
    },
  };
}
