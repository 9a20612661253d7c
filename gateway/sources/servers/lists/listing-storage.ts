import type { ServerConfig } from '../../../config/types.js';
import type { Runtime } from '../../../runtime.js';
import type { ConnectedClient } from '../../connected-client.js';
import { launchDigest } from './launch-digest.js';
import { type ListingStorage, StoredListing } from './stored-listing.js';
import { WindowListing } from './window-listing.js';

const NO_STORAGE: ListingStorage = { read: async () => undefined, writeSoon() {}, async flush() {} };

/** Where a server's lists, or those of a client's copy of it, are stored. A client with no window stores none. */
export function listingStorageFor(
  runtime: Pick<Runtime, 'store' | 'inBackground'>,
  key: string,
  config: ServerConfig,
  client: ConnectedClient | undefined,
): ListingStorage {
  if (client) return client.window ? new WindowListing(runtime, key, config, client.window) : NO_STORAGE;
  // A remote server's credentials are left out, so that changing one keeps the lists.
  const identity = config.type === 'stdio' ? [launchDigest(config, process.env.PATH), config.cwd] : [config.url];
  return new StoredListing(runtime, key, identity);
}
