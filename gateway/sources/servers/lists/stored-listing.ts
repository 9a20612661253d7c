import { hash } from 'node:crypto';
import { parseJson, stringifyJson } from '../../../protocol/json.js';
import type { Runtime } from '../../../runtime.js';
import type { Listing } from './listing.js';

/** A server's three lists arrive close together, and are written as one. */
const WRITE_AFTER_MS = 20;

export type ListingStorage = Pick<StoredListing, 'read' | 'writeSoon' | 'flush'>;

/** What one server offered last, kept across restarts. */
export class StoredListing {
  private readonly address: string;
  private unwritten?: Listing;
  private timer?: NodeJS.Timeout;

  /** `identity` says which program or address the server is. Lists that were stored for another one are ignored. */
  constructor(
    private readonly runtime: Pick<Runtime, 'store' | 'inBackground'>,
    private readonly key: string,
    identity: readonly unknown[],
  ) {
    this.address = hash('sha256', JSON.stringify(identity), 'base64');
  }

  async read(): Promise<Listing | undefined> {
    const text = await this.runtime.store.listings.read(this.key, this.address);
    return text === undefined ? undefined : (parseJson(text) as Listing);
  }

  writeSoon(listing: Listing): void {
    this.unwritten = listing;
    this.timer ??= setTimeout(
      () => this.runtime.inBackground("Storing a server's lists", this.flush()),
      WRITE_AFTER_MS,
    );
  }

  discard(): void {
    this.unwritten = undefined;
  }

  async flush(): Promise<void> {
    const listing = this.unwritten;
    clearTimeout(this.timer);
    this.timer = this.unwritten = undefined;
    if (listing) await this.runtime.store.listings.write(this.key, this.address, stringifyJson(listing));
  }
}
