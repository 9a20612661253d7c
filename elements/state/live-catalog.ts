import { applyChange, clearsGroup, NO_CHOICES } from '../../core/choices.js';
import { isEnabled, totalsOf } from '../../core/enablement.js';
import { reportedMode } from '../../core/modes.js';
import { createMatcher } from '../../core/search.js';
import type { Catalog, ChoiceChange, ChoicesEvent, Group, Mode, Reminder, Totals } from '../../core/wire.js';
import type { Subscription } from '../client/event-stream.js';
import { findModelContext } from '../webmcp/model-context.js';
import type { SiteTools } from './site-tools.js';
import { addTool, createGroup, type LiveTool, liveTool, type Matches, SECTIONS, type ToolGroup } from './tool-group.js';
import type { ToolStore } from './tool-store.js';

/** Below this many tools, reading them all is as quick as an index. */
const INDEX_FROM = 500;
const RELOAD_AFTER_FAILURE_MS = 3000;

const catalogs = new WeakMap<ToolStore, LiveCatalog>();

export function catalogOf(store: ToolStore): LiveCatalog {
  const catalog = catalogs.get(store) ?? new LiveCatalog(store);
  catalogs.set(store, catalog);
  return catalog;
}

/** A store's catalog and the page's own tools, kept current while anyone listens, with unsaved changes on top. */
export class LiveCatalog {
  readonly store: ToolStore;
  /** Why what is shown may be out of date. */
  failure?: Error;
  /** In the picker's order. */
  groups: ToolGroup[] = [];
  groupsById = new Map<string, ToolGroup>();
  builtins: LiveTool[] = [];
  /** Undefined until the catalog has loaded. */
  totals?: Totals;
  mode: Mode | 'custom' = 'chat';
  warnAbove = 0;
  profile?: Catalog['profile'];
  /** Reminders that are due and that no element has shown yet. */
  readonly reminders: Reminder[] = [];

  #listeners = new Set<() => void>();
  #subscription?: Subscription;
  #site?: SiteTools;
  #siteRequested = false;
  #listed: { groups: Map<string, Group>; tools: Map<string, LiveTool> } | undefined;
  #tools: LiveTool[] = [];
  #index?: (query: string) => Matches;
  #revision = 0;
  #chosenMode: Mode = 'chat';
  #unsaved: ChoiceChange[] = [];
  /** The tools whose switch may differ from what is saved. */
  #optimistic = new Set<LiveTool>();
  #writes: Promise<unknown> = Promise.resolve();
  /** Set while a load is under way. */
  #eventsDuringLoad?: ChoicesEvent[];
  #loadAgain = false;

  constructor(store: ToolStore) {
    this.store = store;
  }

  /** Returns the function that stops listening. */
  listen(listener: () => void): () => void {
    this.#listeners.add(listener);
    this.#subscription ??= this.store.subscribe({
      open: () => this.#reload(),
      catalog: () => this.#reload(),
      profiles: () => this.#reload(),
      ask: () => this.#reload(),
      choices: (event) => this.#handleChoices(event),
      group: (info) => this.#handleGroup(info),
      reminder: (reminder) => {
        this.reminders.push(reminder);
        this.#notify();
      },
      error: (error) => this.#setFailure(error),
    });
    this.findPageTools();
    return () => {
      this.#listeners.delete(listener);
      // Deferred, because an element that is moved disconnects and reconnects in the same task.
      setTimeout(() => {
        if (this.#listeners.size) return;
        this.#subscription?.close();
        this.#site?.close();
        this.#subscription = this.#site = undefined;
        this.#siteRequested = false;
      });
    };
  }

  /** Reconnects at once, if it is waiting to. */
  retry(): void {
    this.#subscription?.retry();
  }

  /** Safe to repeat: a page may install its WebMCP polyfill at any time. */
  async findPageTools(): Promise<void> {
    const context = findModelContext();
    if (!context && document.readyState !== 'complete') addEventListener('load', () => this.findPageTools());
    if (!context || this.#siteRequested) return;
    this.#siteRequested = true;
    const module = await import('./site-tools.js').catch(() => undefined);
    if (module && this.#subscription)
      this.#site ??= new module.SiteTools(context, this.store, () => this.#rebuildGroups());
    this.#siteRequested = !!this.#site;
  }

  search(query: string): Matches {
    if (this.#index) return this.#index(query);
    const isMatch = createMatcher(query);
    const found = this.groups.map((group) => [group, group.tools.filter((tool) => isMatch(tool.searchable))] as const);
    return new Map(found.filter(([, tools]) => tools.length));
  }

  /** Shows a change at once. When `save` rejects, so does this, and the switches move back. */
  async change(change: ChoiceChange, save: (store: ToolStore) => Promise<ChoicesEvent>): Promise<void> {
    this.#unsaved.push(change);
    this.#applyUnsaved();
    // One at a time, so that quick changes arrive in the order they were made. A promise chain, because
    // `Semaphore` would take most of the bytes that the picker has left.
    const saving = this.#writes.then(() => save(this.store));
    this.#writes = saving.catch(() => {});
    try {
      this.#handleChoices(await saving);
    } finally {
      this.#unsaved.shift();
      this.#applyUnsaved();
    }
  }

  #setFailure(error: Error): void {
    this.failure = error;
    this.#notify();
  }

  #reload(): void {
    this.#site?.reload();
    this.#load();
  }

  async #load(): Promise<void> {
    this.#loadAgain = !!this.#eventsDuringLoad;
    if (this.#loadAgain || !this.#subscription) return;
    const events: ChoicesEvent[] = [];
    this.#eventsDuringLoad = events;
    try {
      this.#setCatalog(await this.store.listTools());
    } catch (error) {
      this.#setFailure(error as Error);
      setTimeout(() => this.failure === error && this.#reload(), RELOAD_AFTER_FAILURE_MS);
    }
    this.#eventsDuringLoad = undefined;
    for (const event of events) this.#handleChoices(event);
    if (this.#loadAgain && !this.#eventsDuringLoad) await this.#load();
  }

  #setCatalog(catalog: Catalog): void {
    const shown = catalog.tools.filter((tool) => tool.context === undefined);
    this.#listed = {
      groups: new Map(catalog.groups.map((group) => [group.id, group])),
      tools: new Map(shown.map((tool) => [tool.name, liveTool(tool)])),
    };
    this.#revision = catalog.revision;
    this.#chosenMode = catalog.chosenMode;
    this.warnAbove = catalog.warnAbove;
    this.profile = catalog.profile;
    this.failure = undefined;
    this.#rebuildGroups();
  }

  #rebuildGroups(): void {
    if (!this.#listed) return;
    const { groups, tools } = this.#listed;
    const site = this.#site?.list(tools);
    const infos = [...(site?.groups ?? []), ...groups.values()];
    this.groupsById = new Map(infos.map((info) => [info.id, createGroup(info)]));
    for (const tool of [...tools.values(), ...(site?.tools ?? [])]) {
      const group = this.groupsById.get(tool.group);
      if (group) addTool(group, tool);
    }
    const shown = [...this.groupsById.values()].filter((group) => group.tools.length || group.showsStatus);
    this.groups = SECTIONS.flatMap((section) => shown.filter((group) => group.section === section));
    this.#tools = this.groups.flatMap((group) => group.tools);
    this.builtins = this.#tools.filter((tool) => tool.source === 'builtin');
    this.totals = undefined;
    this.#buildIndex();
    this.#applyUnsaved();
  }

  /** Until the index is built, or if its module fails to load, a search reads every tool. */
  async #buildIndex(): Promise<void> {
    const { groups } = this;
    this.#index = undefined;
    if (this.#tools.length < INDEX_FROM) return;
    const module = await import('./search-index.js').catch(() => undefined);
    if (groups === this.groups) this.#index = module?.createSearchIndex(groups);
  }

  #handleChoices(event: ChoicesEvent): void {
    for (const tool of this.#site?.handleChoices(event) ?? []) this.#optimistic.add(tool);
    this.#eventsDuringLoad?.push(event);
    if (event.revision > this.#revision) {
      for (const [name, enabled] of Object.entries(event.tools)) {
        const tool = this.#listed?.tools.get(name);
        if (!tool) continue;
        tool.saved = enabled;
        this.#optimistic.add(tool);
      }
      if (event.revision > this.#revision + 1 && !this.#eventsDuringLoad) this.#reload();
      this.#revision = event.revision;
      this.#chosenMode = event.chosenMode;
    }
    this.#applyUnsaved();
  }

  #handleGroup(info: Group): void {
    const group = this.groupsById.get(info.id);
    if (!group || this.#eventsDuringLoad) return void this.#load();
    this.#listed?.groups.set(info.id, info);
    group.info = info;
    group.version = {};
    this.#notify();
  }

  /** Applies the unsaved changes on top of the saved state. A change alone decides each tool that it touches. */
  #applyUnsaved(): void {
    const wanted = new Map([...this.#optimistic].map((tool) => [tool, tool.saved]));
    this.#optimistic.clear();
    let mode = this.#chosenMode;
    for (const change of this.#unsaved) {
      const choices = applyChange({ ...NO_CHOICES, mode }, change);
      mode = choices.mode;
      const touched = change.clear
        ? this.groups.flatMap((group) => (clearsGroup(change, group.info.id) ? group.tools : []))
        : (change.set ?? []).flatMap((row) => this.groupsById.get(row.group)?.byOriginalName.get(row.tool) ?? []);
      for (const tool of touched) {
        wanted.set(tool, tool.locked ? tool.saved : isEnabled(tool, choices));
        this.#optimistic.add(tool);
      }
    }
    let moved = false;
    for (const [tool, enabled] of wanted) {
      if (tool.enabled === enabled) continue;
      tool.enabled = enabled;
      moved = true;
      const group = this.groupsById.get(tool.group);
      if (group) group.version = {};
    }
    if (this.#listed && (moved || !this.totals)) this.totals = totalsOf(this.#tools, this.warnAbove);
    this.mode = reportedMode(this.builtins, mode);
    this.#notify();
  }

  #notify(): void {
    for (const listener of this.#listeners) listener();
  }
}
