import type { Config } from '../config/types.js';
import { openSqliteStore } from './sqlite/open.js';
import type { Store } from './store.js';

/** Opens the gateway's database, and brings it up to this release's format. */
export async function openStore(config: Pick<Config, 'data'>): Promise<Store> {
  return openSqliteStore(config.data);
}
