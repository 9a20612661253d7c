// The store and the database as a gateway opens them, with the features' tables and stores.
import { createSpendingStore } from '../../features/llm/tables.js';
import { createCallStore } from '../../features/record/call-store.js';
import { createReminderStore } from '../../features/reminders/tables.js';
import { FEATURE_TABLES } from '../../features/tables.js';
import type { StoreConfig } from '../database.js';
import { openDatabase as openBareDatabase } from '../open-database.js';
import { openStore as openBareStore, type StoreOptions } from '../open-store.js';

export type Store = Awaited<ReturnType<typeof openStore>>;

export const openDatabase = (config: StoreConfig) => openBareDatabase(config, FEATURE_TABLES);

export async function openStore(config: StoreConfig, options?: StoreOptions) {
  const store = await openBareStore(config, FEATURE_TABLES, options);
  const { database } = store;
  return {
    ...store,
    calls: createCallStore(database),
    reminders: createReminderStore(database),
    spending: createSpendingStore(database),
  };
}
