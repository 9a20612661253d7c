import { type Choices, WHOLE_GROUP } from '../../core/choices.js';
import { isEnabled } from '../../core/enablement.js';
import { findRule, reasonOf } from '../../core/policy.js';
import type { Caller } from '../../core/scopes.js';
import type { OfferedTool } from '../sources/offered-tool.js';
import type { Source } from '../sources/source.js';
import type { Inventory } from './inventory.js';
import type { Entry } from './name-index.js';
import type { CatalogChange, UserState } from './user-state.js';

export type ToolEntry = Entry<OfferedTool>;

/** One caller's catalog: sources × choices. It is live, so each question is answered as things stand. */
export class View {
  constructor(
    readonly caller: Caller,
    readonly contexts: readonly string[],
    readonly inventory: Inventory,
    private readonly state: UserState,
  ) {}

  get choices(): Choices {
    return this.state.choices;
  }

  get revision(): number {
    return this.state.revision;
  }

  get links(): Map<string, string> {
    return this.state.links;
  }

  source(group: string): Source | undefined {
    return this.inventory.tools.section(group)?.source;
  }

  findTool(name: string): ToolEntry | undefined {
    return this.inventory.tools.find(name);
  }

  /** What the policy forces the tool to be, if anything. */
  forcedState(tool: OfferedTool): boolean | undefined {
    return this.inventory.ruling?.ruleFor(tool)?.enabled;
  }

  /** Why its switch cannot move: the policy's reason, or what its gate is waiting for. */
  lockOf(tool: OfferedTool): string | undefined {
    const rule = this.inventory.ruling?.ruleFor(tool);
    return rule ? reasonOf(rule) : tool.gate?.(this.caller);
  }

  isEnabled(tool: OfferedTool): boolean {
    const forced = this.forcedState(tool);
    const isPlain = forced === undefined && tool.gate === undefined && tool.context === undefined;
    return isEnabled(
      tool,
      this.state.choices,
      isPlain ? undefined : { forced, locked: this.lockOf(tool), contexts: this.contexts },
    );
  }

  /** A tool of a context is listed only for a caller who asks for that context. */
  isListed({ context }: OfferedTool): boolean {
    return context === undefined || this.contexts.includes(context);
  }

  /** A source that is switched off whole offers no prompts or resources either. */
  isOn(source: Source): boolean {
    const tools = this.inventory.tools.section(source.id)?.items ?? [];
    if (tools.length > 0) return tools.some((tool) => this.isEnabled(tool));
    const whole = { group: source.id, originalName: WHOLE_GROUP, startsOff: source.startsOff };
    return isEnabled(whole, this.choices, { forced: findRule(this.inventory.ruling?.rules ?? [], whole)?.enabled });
  }

  /** Resolves when no source is still worth waiting for, and has stale lists read again in the background. */
  async settle(): Promise<void> {
    const waiting: Promise<unknown>[] = [];
    for (const source of this.inventory.sources) {
      source.revalidate?.(this.caller);
      const listing = source.firstListingFor?.(this.caller);
      if (listing) waiting.push(listing);
    }
    await Promise.all(waiting);
  }

  /** Looks for something, and if it is not there, once more as each new server's first list arrives. */
  async lookUp<Found>(find: () => Found | undefined): Promise<Found | undefined> {
    for (;;) {
      const found = find();
      const waiting = found
        ? []
        : this.inventory.sources.flatMap((source) => source.firstListingFor?.(this.caller) ?? []);
      if (waiting.length === 0) return found;
      await Promise.race(waiting);
    }
  }

  /** Returns what stops the watching. */
  watch(notify: (change: CatalogChange) => void): () => void {
    const watcher = { org: this.caller.org, notify };
    this.state.watchers.add(watcher);
    return () => {
      this.state.watchers.delete(watcher);
      this.state.usedAt = Date.now();
    };
  }
}
