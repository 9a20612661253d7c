import { createLocalBus } from '../kernel/bus.js';
import type { Log } from '../kernel/log.js';
import type { Database } from './database.js';
import { loadKeyring } from './encryption/load-keyring.js';
import { Rotation } from './encryption/rotation.js';
import { keyIdsInUse } from './encryption/sealed-rows.js';
import { openDatabase, type StoreConfig } from './open-database.js';
import type { PostgresDatabase } from './postgres/open.js';
import { cacheTokens } from './postgres/token-cache.js';
import type { Store } from './store.js';
import { createCallStore } from './tables/calls.js';
import { createChoiceStore } from './tables/choices.js';
import { createKnownToolStore } from './tables/known-tools.js';
import { createListingStore } from './tables/listings.js';
import { createLocks, sweepLocks } from './tables/locks.js';
import { createPolicyStore } from './tables/policies.js';
import { createProfileStore } from './tables/profiles.js';
import { createReminderStore } from './tables/reminders.js';
import { createServerStore } from './tables/servers.js';
import { createSessionStore } from './tables/sessions.js';
import { createSpendingStore, sweepSpending } from './tables/spending.js';
import { createTokenStore } from './tables/tokens.js';
import { createUserStore } from './tables/users.js';
import { createVault, sweepVault } from './tables/vault.js';
import { Upkeep } from './upkeep.js';

export interface StoreOptions {
  log?: Log;
  /** A gateway sweeps, and moves secrets to the first key. A command that runs beside one must not. */
  keepsUp?: boolean;
}

function isPostgres(database: Database): database is PostgresDatabase {
  return 'newClient' in database;
}

async function assemble(database: Database, config: StoreConfig, options: StoreOptions): Promise<Store> {
  const { log = () => {}, keepsUp = false } = options;
  const keyring = loadKeyring(config, await keyIdsInUse(database), `The database ${database.label}`);
  const rotation = new Rotation(database, keyring, log);
  const upkeep = new Upkeep(log);
  const shared = isPostgres(database)
    ? await (await import('./postgres/join.js')).join(database, keyring, log, (others) => {
        if (rotation.follow(others)) void upkeep.run();
      })
    : undefined;
  if (keepsUp) {
    await upkeep.start([
      () => sweepVault(database),
      () => sweepSpending(database),
      () => sweepLocks(database),
      async () => shared?.post.sweep(),
      (signal) => rotation.advance(signal),
    ]);
  }
  const bus = shared ?? createLocalBus();
  const tokens = createTokenStore(database, bus);
  const calls = createCallStore(database);
  let closing: Promise<void> | undefined;
  async function close(): Promise<void> {
    await upkeep.stop();
    await shared?.close();
    await database.close();
  }
  return {
    choices: createChoiceStore(database),
    profiles: createProfileStore(database),
    servers: createServerStore(database, keyring),
    listings: createListingStore(database),
    knownTools: createKnownToolStore(database),
    tokens: shared ? cacheTokens(tokens, shared) : tokens,
    reminders: createReminderStore(database),
    spending: createSpendingStore(database),
    sessions: createSessionStore(database),
    calls,
    users: createUserStore(database, calls, bus),
    policies: createPolicyStore(database),
    vault: createVault(database, keyring),
    bus,
    withLock: createLocks(database),
    ping: async () => void (await database.read((db) => db.select().from(database.tables.locks).limit(1))),
    close: () => (closing ??= close()),
  };
}

/** Opens the gateway's database, and brings it up to this release's format. */
export async function openStore(config: StoreConfig, options: StoreOptions = {}): Promise<Store> {
  const database = await openDatabase(config);
  return assemble(database, config, options).catch(async (error: unknown) => {
    await database.close();
    throw error;
  });
}
