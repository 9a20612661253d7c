import { createLocalBus } from '../bus.js';
import type { Log } from '../log.js';
import { loadKeyring } from './encryption/load-keyring.js';
import { keyIdsInUse } from './encryption/sealed-rows.js';
import { openDatabase, type StoreConfig } from './open-database.js';
import type { Store } from './store.js';
import { createChoiceStore } from './tables/choices.js';
import { createListingStore } from './tables/listings.js';
import { createLocks } from './tables/locks.js';
import { createPolicyStore } from './tables/policies.js';
import { createReminderStore } from './tables/reminders.js';
import { createServerStore } from './tables/servers.js';
import { createSessionStore } from './tables/sessions.js';
import { createTokenStore } from './tables/tokens.js';
import { createUserStore } from './tables/users.js';
import { createVault } from './tables/vault.js';

/** Opens the gateway's database, and brings it up to this release's format. */
export async function openStore(
  config: StoreConfig,
  _options: { log?: Log; rotatesKeys?: boolean } = {},
): Promise<Store> {
  const database = await openDatabase(config);
  const keyring = loadKeyring(config, await keyIdsInUse(database), database.label);
  return {
    choices: createChoiceStore(database),
    servers: createServerStore(database, keyring),
    listings: createListingStore(database),
    tokens: createTokenStore(database),
    reminders: createReminderStore(database),
    sessions: createSessionStore(database),
    users: createUserStore(database),
    policies: createPolicyStore(database),
    vault: createVault(database, keyring),
    bus: createLocalBus(),
    withLock: createLocks(database),
    ping: async () => void (await database.read((db) => db.select().from(database.tables.locks).limit(1))),
    close: database.close,
  };
}
