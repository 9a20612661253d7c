import type { Database } from '../store/database.js';
import type { TablesOf } from '../store/table-set.js';
import { SPENDING_TABLES } from './llm/tables.js';
import { RECORD_TABLES } from './record/tables.js';
import { REMINDER_TABLES } from './reminders/tables.js';

/** Every feature's tables. The store, backups, erasure and `npm run migrations` all go by this list. */
export const FEATURE_TABLES = [RECORD_TABLES, REMINDER_TABLES, SPENDING_TABLES];

/** A feature's store can be built on this only if its tables are in the list. */
export type FeatureDatabase = Database<TablesOf<(typeof FEATURE_TABLES)[number]>>;
