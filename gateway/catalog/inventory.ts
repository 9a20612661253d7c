import type { ToolChangeKind } from '../../core/change-wire.js';
import type { Policy } from '../../core/policy.js';
import type { Runtime } from '../runtime.js';
import type { OfferedTool } from '../sources/offered-tool.js';
import type { Offering, Prompt, Source } from '../sources/source.js';
import type { Acceptances } from './acceptances.js';
import { NameIndex } from './name-index.js';
import type { ResolvedPolicy } from './policies.js';
import { ResourceIndex } from './resource-index.js';

/** The user whose inventory it is, as one credential describes them. */
interface Viewer {
  readonly user: string;
  readonly org: string | undefined;
  readonly acceptances: Acceptances;
  /** The kinds of source that this gateway has. */
  readonly kinds: readonly string[];
  findRuling(): ResolvedPolicy;
}

/** How one client's inventory differs from its user's. */
export interface ClientLens {
  /** Its sources, given the user's. */
  select(sources: readonly Source[]): Source[];
  /** What its own settings forbid in those sources. */
  policyFor(sources: readonly Source[]): Policy | undefined;
  /** Whether a tool may have another name than the user sees, as it does under a project's alias. */
  hasOwnNames(): boolean;
}

/** A value that is worked out again only when its inventory has changed. */
class Derived<Value> {
  private value?: Value;
  private version = -1;

  at(version: number, derive: (previous: Value | undefined) => Value): Value {
    if (version !== this.version) {
      this.value = derive(this.value);
      this.version = version;
    }
    return this.value as Value;
  }
}

/**
 * What everyone, one org, one user or one of their clients can see, before any choice. Each adds to the one before it, and with nothing
 * to add shares its indexes.
 */
export class Inventory {
  private changes = 0;
  private readonly derivedRuling = new Derived<ResolvedPolicy>();
  private readonly derivedSources = new Derived<readonly Source[]>();
  private readonly derivedTools = new Derived<NameIndex<OfferedTool>>();
  private readonly derivedPrompts = new Derived<NameIndex<Prompt>>();
  private readonly derivedResources = new Derived<ResourceIndex>();

  constructor(
    private readonly runtime: Runtime,
    private readonly ownSources: () => readonly Source[],
    readonly parent?: Inventory,
    private readonly viewer?: Viewer,
    private readonly lens?: ClientLens,
  ) {}

  /** The inventory of one of this user's clients. */
  through(lens: ClientLens): Inventory {
    return new Inventory(this.runtime, () => [], this, this.viewer, lens);
  }

  get org(): string | undefined {
    return this.viewer?.org;
  }

  get kinds(): readonly string[] {
    return this.viewer?.kinds ?? [];
  }

  /** Only a user's inventory has one. */
  get ruling(): ResolvedPolicy | undefined {
    return this.viewer && this.derivedRuling.at(this.version, this.findRuling);
  }

  /** Grows whenever anything in it may have changed. */
  get version(): number {
    return this.changes + (this.parent?.version ?? 0);
  }

  /** By rank. Where two have one id, the lower rank hides the other. */
  get sources(): readonly Source[] {
    return this.derivedSources.at(this.version, () => {
      const inherited = this.parent?.sources ?? [];
      if (this.lens) return this.lens.select(inherited);
      const own = this.ownSources();
      const isSeen = (source: Source): boolean => this.ruling?.sees(source) ?? true;
      if (own.length === 0 && inherited.every(isSeen)) return inherited;
      const byId = new Map<string, Source>();
      for (const source of [...inherited, ...own].filter(isSeen)) {
        const first = byId.get(source.id);
        byId.set(source.id, first ? (source.joinedTo?.(first) ?? first) : source);
      }
      return [...byId.values()];
    });
  }

  get tools(): NameIndex<OfferedTool> {
    return this.derivedTools.at(this.version, (previous) =>
      this.index(
        ({ tools }) => tools,
        (tool) => tool.originalName,
        this.parent?.tools,
        previous,
      ),
    );
  }

  get prompts(): NameIndex<Prompt> {
    return this.derivedPrompts.at(this.version, (previous) =>
      this.index(
        ({ prompts }) => prompts,
        (prompt) => prompt.name,
        this.parent?.prompts,
        previous,
      ),
    );
  }

  get resources(): ResourceIndex {
    return this.derivedResources.at(this.version, () => {
      const offerings = this.sources.map((source) => ({
        source,
        offering: source.offering(this.viewer?.user, this.org),
      }));
      const inherited = this.parent?.resources;
      return inherited?.holds(offerings) ? inherited : new ResourceIndex(offerings);
    });
  }

  /** How a tool stands against what the user knows of it. */
  changeOf(tool: OfferedTool): ToolChangeKind | undefined {
    return this.viewer?.acceptances.changeOf(tool);
  }

  /** Asked on every call. Where changes are only marked, it compares nothing. */
  isHeld(tool: OfferedTool): boolean {
    return tool.baseline?.holds === true && this.changeOf(tool) !== undefined;
  }

  /** Why a tool is held, if it is. */
  holdOn(tool: OfferedTool): string | undefined {
    if (!this.isHeld(tool)) return undefined;
    return `${this.changeOf(tool) === 'new' ? 'New' : 'Changed'}, and held until it is accepted in Toolbay.`;
  }

  noteChange(): void {
    this.changes++;
  }

  private readonly findRuling = (): ResolvedPolicy => {
    const ruling = (this.viewer as Viewer).findRuling();
    const ofClient = this.lens?.policyFor(this.sources);
    return ofClient ? ruling.tightenedBy(ofClient) : ruling;
  };

  private index<Item>(
    itemsOf: (offering: Offering) => readonly Item[],
    originalNameOf: (item: Item) => string,
    inherited: NameIndex<Item> | undefined,
    previous: NameIndex<Item> | undefined,
  ): NameIndex<Item> {
    const { maxNameLength } = this.runtime.config;
    const parent = this.lens?.hasOwnNames() ? undefined : inherited;
    const lists = this.sources.map((source) => ({
      source,
      items: itemsOf(source.offering(this.viewer?.user, this.org)),
    }));
    if (parent?.holds(lists)) return parent;
    if (previous && previous.parent === parent && previous.maxLength === maxNameLength && previous.holds(lists))
      return previous;
    return new NameIndex(lists, originalNameOf, maxNameLength, parent);
  }
}
