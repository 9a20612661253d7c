import { legalName } from '../../../../core/names.js';
import { matchesAny } from '../../../../core/patterns.js';
import type { ServerConfig } from '../../../config/types.js';
import { settlesWithin } from '../../../kernel/timing.js';
import { LIST_KINDS, type ListKind } from '../../../protocol/revisions.js';
import type { Runtime } from '../../../runtime.js';
import type { Baseline } from '../../baseline.js';
import { OfferedTool, type ToolDefinition } from '../../offered-tool.js';
import { EMPTY_OFFERING, type Offering, type Prompt, type Resource, type ResourceTemplate } from '../../source.js';
import type { Listing, ListingPart } from './listing.js';
import type { ListingStorage } from './stored-listing.js';

/** The longest that a window waits for a server that has been too slow before. */
const SLOW_SERVER_WAIT_MS = 8000;

/** What a server last listed, to everyone or to one account. It survives the server's failures and the gateway's restarts. */
export class ListCache {
  offering: Offering = EMPTY_OFFERING;
  /** The first read of a server that has never been listed, while it runs. */
  private firstRead?: { listed: Promise<void>; since: number };
  /** At an earlier start, the wait for its first list ran out. */
  private wasTooSlow = false;
  private listing: Listing = {};
  private isClosed = false;

  constructor(
    private readonly runtime: Pick<Runtime, 'config'>,
    private readonly group: string,
    private readonly config: ServerConfig,
    private readonly storage: ListingStorage,
    readonly baseline: Baseline,
  ) {}

  /** They may quote the server, and are not redacted yet. */
  get warnings(): string[] {
    return LIST_KINDS.flatMap((kind) => this.listing[kind]?.warnings ?? []);
  }

  get hasTools(): boolean {
    return this.listing.tools !== undefined;
  }

  get parts(): [ListKind, ListingPart][] {
    return LIST_KINDS.flatMap((kind) => (this.listing[kind] ? [[kind, this.listing[kind]]] : []));
  }

  async load(): Promise<void> {
    const stored = await this.storage.read();
    if (stored?.tools) await this.baseline.settle(stored.tools.entries);
    for (const kind of LIST_KINDS) if (stored?.[kind]) this.keep(kind, stored[kind]);
    // An empty listing is stored when a wait runs out. One that lacks only its tools may be another replica's, still waiting.
    this.wasTooSlow = stored !== undefined && Object.keys(stored).length === 0;
  }

  /** A server that takes longer than `waitMs` over its first lists is waited for less at the next start. */
  trackFirstRead(listed: Promise<void>, waitMs: number = this.runtime.config.limits.firstListWaitMs): void {
    if (this.hasTools || this.isClosed) return;
    this.firstRead = { listed, since: Date.now() };
    void listed.then(() => {
      this.firstRead = undefined;
    });
    void settlesWithin(listed, waitMs).then((inTime) => {
      if (!inTime && !this.isClosed) this.storage.writeSoon(this.listing);
    });
  }

  /**
   * A promise to wait on during the first read, for at most `windowWaitMs` or `limits.firstListWaitMs` from its start.
   * Only a window waits again for a server that was too slow before: its process may have ended before it could list.
   */
  firstListing(windowWaitMs?: number): Promise<unknown> | undefined {
    if (!this.firstRead) return undefined;
    const waitMs = this.wasTooSlow
      ? Math.min(windowWaitMs ?? 0, SLOW_SERVER_WAIT_MS)
      : (windowWaitMs ?? this.runtime.config.limits.firstListWaitMs);
    const left = this.firstRead.since + waitMs - Date.now();
    return left > 0 ? settlesWithin(this.firstRead.listed, left) : undefined;
  }

  digestOf(kind: ListKind): string | undefined {
    return this.listing[kind]?.digest;
  }

  /** The fields of an offering that a list would give. */
  toOffering(kind: ListKind, { entries, instructions, templates, skills }: ListingPart): Partial<Offering> {
    if (kind === 'tools') return { tools: this.toTools(entries as ToolDefinition[]), instructions };
    if (kind === 'prompts') return { prompts: entries as Prompt[] };
    return {
      resources: entries as Resource[],
      templates: (templates ?? []) as ResourceTemplate[],
      skills,
      hasResources: templates !== undefined,
    };
  }

  /** Returns whether the list has changed. */
  update(kind: ListKind, part: ListingPart): boolean {
    if (part.digest === this.digestOf(kind)) return false;
    this.keep(kind, part);
    this.storage.writeSoon(this.listing);
    return true;
  }

  close(): Promise<void> {
    this.isClosed = true;
    return this.storage.flush();
  }

  private keep(kind: ListKind, part: ListingPart): void {
    this.listing = { ...this.listing, [kind]: part };
    this.offering = { ...this.offering, ...this.toOffering(kind, part) };
  }

  private toTools(definitions: readonly ToolDefinition[]): OfferedTool[] {
    const { includeTools, excludeTools = [], default: start = 'on', movedFrom } = this.config;
    // A moved server's list comes from a client's rules, which have `_` for each character that the client does not take.
    const isExcluded = (name: string): boolean =>
      matchesAny(excludeTools, name) || (movedFrom !== undefined && matchesAny(excludeTools, legalName(name)));
    return definitions
      .filter(({ name }) => (!includeTools || matchesAny(includeTools, name)) && !isExcluded(name))
      .map((definition) => {
        const startsOff = Array.isArray(start) ? !matchesAny(start, definition.name) : start === 'off';
        return new OfferedTool(this.group, definition, { startsOff, baseline: this.baseline });
      });
  }
}
