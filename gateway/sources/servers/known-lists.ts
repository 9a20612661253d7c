import type { ServerConfig } from '../../config/types.js';
import { settlesWithin } from '../../kernel/timing.js';
import { LIST_KINDS, type ListKind } from '../../protocol/revisions.js';
import type { Runtime } from '../../runtime.js';
import type { Baseline } from '../baseline.js';
import { EMPTY_OFFERING, type Offering } from '../source.js';
import type { Listing, ListingPart } from './listing.js';
import { offer } from './offering.js';
import type { ListingStorage } from './stored-listing.js';

const SECOND_CHANCE_MS = 8000;

/** What a server last listed, to everyone or to one account. It outlasts the server's faults, and restarts. */
export class KnownLists {
  offering: Offering = EMPTY_OFFERING;
  /** The first reading of a server that has never been listed, while it runs. */
  private awaited?: { listed: Promise<void>; since: number };
  /** The server has missed an earlier wait for its first list. */
  private hasMissed = false;
  private listing: Listing = {};
  private isClosed = false;

  constructor(
    private readonly runtime: Runtime,
    private readonly group: string,
    private readonly config: ServerConfig,
    private readonly stored: ListingStorage,
    readonly baseline: Baseline,
  ) {}

  /** In the server's own words, so they have yet to be redacted. */
  get warnings(): string[] {
    return LIST_KINDS.flatMap((kind) => this.listing[kind]?.warnings ?? []);
  }

  get hasTools(): boolean {
    return this.listing.tools !== undefined;
  }

  get parts(): [ListKind, ListingPart][] {
    return LIST_KINDS.flatMap((kind) => (this.listing[kind] ? [[kind, this.listing[kind]]] : []));
  }

  /** Loads what was listed last time. */
  async load(): Promise<void> {
    const stored = await this.stored.read();
    if (stored?.tools) await this.baseline.settle(stored.tools.entries);
    for (const kind of LIST_KINDS) if (stored?.[kind]) this.keep(kind, stored[kind]);
    // An empty listing is stored when a wait runs out. One that lacks only its tools may be another replica's, still waiting.
    this.hasMissed = stored !== undefined && Object.keys(stored).length === 0;
  }

  /** Notes that the lists are being read. A server that takes longer than `patienceMs` is waited for less at the next start. */
  expect(listed: Promise<void>, patienceMs: number = this.runtime.config.limits.firstListWaitMs): void {
    if (this.hasTools || this.isClosed) return;
    this.awaited = { listed, since: Date.now() };
    void listed.then(() => {
      this.awaited = undefined;
    });
    void settlesWithin(listed, patienceMs).then((inTime) => {
      if (!inTime && !this.isClosed) this.stored.writeSoon(this.listing);
    });
  }

  /**
   * Gives a promise while the first reading runs, for at most `windowWaitMs` from its start. Without that, it is
   * `limits.firstListWaitMs`, once. A window's process ends with the window, so a window gives it another chance.
   */
  firstListing(windowWaitMs?: number): Promise<unknown> | undefined {
    if (!this.awaited) return undefined;
    const waitMs = this.hasMissed
      ? Math.min(windowWaitMs ?? 0, SECOND_CHANCE_MS)
      : (windowWaitMs ?? this.runtime.config.limits.firstListWaitMs);
    const left = this.awaited.since + waitMs - Date.now();
    return left > 0 ? settlesWithin(this.awaited.listed, left) : undefined;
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
