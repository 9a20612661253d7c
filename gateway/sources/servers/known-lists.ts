import type { ServerConfig } from '../../config/types.js';
import { LIST_KINDS, type ListKind } from '../../protocol/revisions.js';
import type { Runtime } from '../../runtime.js';
import { settlesWithin } from '../../timing.js';
import type { Baseline } from '../baseline.js';
import { EMPTY_OFFERING, type Offering } from '../source.js';
import type { Listing, ListingPart } from './listing.js';
import { offer } from './offering.js';
import { type StoredListing, wasWaitedFor } from './stored-listing.js';

/** What a server last listed, to everyone or to one account. It outlasts the server's faults, and restarts. */
export class KnownLists {
  offering: Offering = EMPTY_OFFERING;
  /** Set while the server has never been listed, and is still worth waiting for. */
  firstListing?: Promise<unknown>;
  private listing: Listing = {};
  private isClosed = false;

  constructor(
    private readonly runtime: Runtime,
    private readonly group: string,
    private readonly config: ServerConfig,
    private readonly stored: StoredListing,
    readonly baseline: Baseline,
  ) {}

  /** In the server's own words, so they have yet to be redacted. */
  get warnings(): string[] {
    return LIST_KINDS.flatMap((kind) => this.listing[kind]?.warnings ?? []);
  }

  /** Loads what was listed last time. `refresh` then reads the server's lists, in the background. */
  async start(refresh: () => Promise<void>): Promise<void> {
    const stored = await this.stored.read();
    if (stored?.tools) await this.baseline.settle(stored.tools.entries);
    for (const kind of LIST_KINDS) if (stored?.[kind]) this.keep(kind, stored[kind]);
    const listed = refresh();
    if (wasWaitedFor(stored) || this.isClosed) return;
    this.firstListing = settlesWithin(listed, this.runtime.config.limits.firstListWaitMs).then(() => {
      this.firstListing = undefined;
      if (!this.isClosed) this.stored.writeSoon(this.listing);
    });
  }

  digestOf(kind: ListKind): string | undefined {
    return this.listing[kind]?.digest;
  }

  /** The fields of an offering that a list would give. */
  offer(kind: ListKind, part: ListingPart): Partial<Offering> {
    return offer(this.group, this.config, kind, part, this.baseline);
  }

  /** Returns whether the list has changed. */
  take(kind: ListKind, part: ListingPart): boolean {
    if (part.digest === this.digestOf(kind)) return false;
    this.keep(kind, part);
    this.stored.writeSoon(this.listing);
    return true;
  }

  /** Writes what has not been stored yet, unless it is to be forgotten anyway. */
  close(keepsLists = true): Promise<void> {
    this.isClosed = true;
    if (!keepsLists) this.stored.discard();
    return this.stored.flush();
  }

  private keep(kind: ListKind, part: ListingPart): void {
    this.listing = { ...this.listing, [kind]: part };
    this.offering = { ...this.offering, ...this.offer(kind, part) };
  }
}
