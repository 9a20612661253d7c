import type { ToolChangeKind } from '../../core/change-wire.js';
import type { Policy } from '../../core/policy.js';
import type { Runtime } from '../runtime.js';
import type { OfferedTool } from '../sources/offered-tool.js';
import type { Offering, Prompt, Source } from '../sources/source.js';
import type { Acceptances } from './acceptances.js';
import { type Entry, NameIndex } from './name-index.js';
import type { ResolvedPolicy } from './policies.js';
import { ResourceIndex } from './resource-index.js';

/** The user whose inventory it is, as one credential describes them. */
interface UserScope {
  readonly user: string;
  readonly org: string | undefined;
  readonly acceptances: Acceptances;
  /** The kinds of source that this gateway has. */
  readonly kinds: readonly string[];
  resolvePolicy(): ResolvedPolicy;
}

/** How one client's inventory differs from its user's. */
export interface ClientOverlay {
  /** Its sources, given the user's. */
  select(sources: readonly Source[]): Source[];
  /** What its own settings forbid in those sources. */
  policyFor(sources: readonly Source[]): Policy | undefined;
  /** Whether a tool may have another name than the user sees, as it does under a project's alias. */
  hasOwnNames(): boolean;
}

/** A value that is worked out again only when its inventory has changed. */
class Memo<Value> {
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
 * The sources and names that everyone, one org, one user or one of their clients can see, before any switch. Each
 * inventory adds to its parent, and shares the parent's indexes when it has nothing to add.
 */
export class Inventory {
  private changes = 0;
  private readonly derivedPolicy = new Memo<ResolvedPolicy>();
  private readonly derivedSources = new Memo<readonly Source[]>();
  private readonly derivedTools = new Memo<NameIndex<OfferedTool>>();
  private readonly derivedPrompts = new Memo<NameIndex<Prompt>>();
  private readonly derivedResources = new Memo<ResourceIndex>();

  constructor(
    private readonly runtime: Pick<Runtime, 'config'>,
    private readonly ownSources: () => readonly Source[],
    readonly parent?: Inventory,
    private readonly scope?: UserScope,
    private readonly overlay?: ClientOverlay,
  ) {}

  /** The inventory of one of this user's clients. */
  forClient(overlay: ClientOverlay): Inventory {
    return new Inventory(this.runtime, () => [], this, this.scope, overlay);
  }

  get org(): string | undefined {
    return this.scope?.org;
  }

  get kinds(): readonly string[] {
    return this.scope?.kinds ?? [];
  }

  /** Only a user's inventory has one. */
  get policy(): ResolvedPolicy | undefined {
    return this.scope && this.derivedPolicy.at(this.version, this.resolvePolicy);
  }

  /** Grows whenever anything in it may have changed. */
  get version(): number {
    return this.changes + (this.parent?.version ?? 0);
  }

  /** By rank. Where two have one id, the lower rank hides the other. */
  get sources(): readonly Source[] {
    return this.derivedSources.at(this.version, () => {
      const inherited = this.parent?.sources ?? [];
      if (this.overlay) return this.overlay.select(inherited);
      const own = this.ownSources();
      const isSeen = (source: Source): boolean => this.policy?.sees(source) ?? true;
      if (own.length === 0 && inherited.every(isSeen)) return inherited;
      const byId = new Map<string, Source>();
      for (const source of [...inherited, ...own].filter(isSeen)) {
        const first = byId.get(source.id);
        byId.set(source.id, first ? (source.mergeWith?.(first) ?? first) : source);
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
        offering: source.offering(this.scope?.user, this.org),
      }));
      const inherited = this.parent?.resources;
      return inherited?.isBuiltFrom(offerings) ? inherited : new ResourceIndex(offerings);
    });
  }

  /** Whether every user is offered this very tool. The group does not tell: a user's extension can add to a category. */
  isOperators(entry: Entry<OfferedTool>): boolean {
    return this.parent ? this.parent.isOperators(entry) : this.tools.find(entry.name)?.item === entry.item;
  }

  /** Whether a tool is new or has changed since the user last accepted it. */
  changeOf(tool: OfferedTool): ToolChangeKind | undefined {
    return this.scope?.acceptances.changeOf(tool);
  }

  /** Whether a changed tool is off until it is accepted. Every call asks, so it compares only where changes are held. */
  isHeld(tool: OfferedTool): boolean {
    return tool.baseline?.holds === true && this.changeOf(tool) !== undefined;
  }

  /** Why a tool is held, if it is. */
  whyHeld(tool: OfferedTool): string | undefined {
    if (!this.isHeld(tool)) return undefined;
    return `${this.changeOf(tool) === 'new' ? 'New' : 'Changed'}, and held until it is accepted in Toolbay.`;
  }

  noteChange(): void {
    this.changes++;
  }

  private readonly resolvePolicy = (): ResolvedPolicy => {
    const policy = (this.scope as UserScope).resolvePolicy();
    const ofClient = this.overlay?.policyFor(this.sources);
    return ofClient ? policy.tightenedBy(ofClient) : policy;
  };

  private index<Item>(
    itemsOf: (offering: Offering) => readonly Item[],
    originalNameOf: (item: Item) => string,
    inherited: NameIndex<Item> | undefined,
    previous: NameIndex<Item> | undefined,
  ): NameIndex<Item> {
    const { maxNameLength } = this.runtime.config;
    const parent = this.overlay?.hasOwnNames() ? undefined : inherited;
    const lists = this.sources.map((source) => ({
      source,
      items: itemsOf(source.offering(this.scope?.user, this.org)),
    }));
    if (parent?.isBuiltFrom(lists)) return parent;
    if (previous && previous.parent === parent && previous.maxLength === maxNameLength && previous.isBuiltFrom(lists))
      return previous;
    return new NameIndex(lists, originalNameOf, maxNameLength, parent);
  }
}
