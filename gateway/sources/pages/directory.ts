import { finishAll, MESSAGES_MISSED } from '../../kernel/bus.js';
import { pause, repeat } from '../../kernel/timing.js';
import type { Runtime } from '../../runtime.js';
import { Baseline } from '../baseline.js';
import type { Source } from '../source.js';
import { ExtensionBuiltins } from './extension-builtins.js';
import { type RunInTab, SiteSource } from './site-source.js';
import { BUILTIN, HANDOVER_MS, keyOf, type Publisher, type Tab, type TabAddress } from './tab.js';
import { HOLDS_PAGES, PAGES_CHANGED, PAGES_WANTED, type PagesMessage } from './topics.js';

const ROLL_CALL_MS = 2000;

/** The tabs whose tools are listed together. */
type Site = SiteSource | ExtensionBuiltins;

export interface DirectoryHooks {
  runInTab: RunInTab;
  toolsChanged(user: string): void;
  /** Another stream reaches the tab now. */
  moved(tab: Tab): void;
  removed(tab: Tab): void;
}

/**
 * Every open tab, on every replica. Only the replica that holds a tab's stream tells of changes to it, so they
 * arrive in order. Nothing is stored: a tab lasts no longer than that replica.
 */
export class Directory {
  private readonly sitesByUser = new Map<string, Map<string, Site>>();
  /** The replicas that are being asked whether they are there. */
  private readonly called = new Set<string>();
  readonly close: () => void;

  constructor(
    private readonly runtime: Runtime,
    private readonly hooks: DirectoryHooks,
  ) {
    const { bus, instanceId } = runtime;
    bus.subscribe(PAGES_CHANGED, (change) => this.take(change));
    bus.subscribe(PAGES_WANTED, ({ replica }) => (replica === instanceId ? undefined : this.tellAll()));
    bus.subscribe(MESSAGES_MISSED, () => {
      runtime.inBackground('Comparing open pages with the other replicas', Promise.all([this.tellAll(), this.start()]));
    });
    bus.answer(HOLDS_PAGES, ({ replica }) => (replica === instanceId && this.heldBy(replica).length > 0) || undefined);
    this.close = repeat(
      () => ROLL_CALL_MS,
      () => this.callRoll(),
    );
  }

  /** Resolves once this replica knows of the tabs that the others hold. */
  start(): Promise<void> {
    return this.runtime.bus.publish(PAGES_WANTED, { replica: this.runtime.instanceId });
  }

  sourcesOf(user: string): Source[] {
    const sites = [...(this.sitesByUser.get(user) ?? [])].sort(([a], [b]) => (a < b ? -1 : 1));
    return sites.flatMap(([, site]) => site.sources);
  }

  tabsOf(user: string): Tab[] {
    return [...(this.sitesByUser.get(user)?.values() ?? [])].flatMap(({ tabs }) => [...tabs.values()]);
  }

  find(publisher: Publisher, id: string): Tab | undefined {
    const key = keyOf(publisher, id);
    for (const { tabs } of this.sitesByUser.get(publisher.user)?.values() ?? [])
      if (tabs.has(key)) return tabs.get(key);
    return undefined;
  }

  /** For tabs on this replica's streams. Resolves once every replica has taken the change in. */
  tell({ tabs = [], gone = [] }: { tabs?: Tab[]; gone?: readonly Tab[] }): Promise<void> {
    return this.runtime.bus.publish(PAGES_CHANGED, {
      replica: this.runtime.instanceId,
      tabs,
      gone: gone.map(({ user, origin, id, connection }) => ({ user, origin, id, connection })),
    });
  }

  private *everyTab(): Generator<Tab> {
    for (const sites of this.sitesByUser.values()) for (const site of sites.values()) yield* site.tabs.values();
  }

  private heldBy(replica: string): Tab[] {
    return [...this.everyTab()].filter((tab) => tab.replica === replica);
  }

  private async tellAll(): Promise<void> {
    const { bus, instanceId: replica } = this.runtime;
    const tabs = this.heldBy(replica);
    // A replica that holds none is found out by the roll call.
    if (tabs.length > 0) await bus.publish(PAGES_CHANGED, { replica, tabs, gone: [], isWhole: true });
  }

  private async take(change: PagesMessage): Promise<void> {
    this.apply(change);
    await finishAll(change.tabs.map((tab) => this.settle(tab)));
  }

  private async settle({ user, site }: Tab): Promise<void> {
    const source = this.sitesByUser.get(user)?.get(site);
    if (source instanceof SiteSource) await source.settle()?.then(() => this.hooks.toolsChanged(user));
  }

  private apply({ replica, tabs, gone, isWhole }: PagesMessage): void {
    for (const tab of tabs) this.put(tab);
    for (const address of gone) this.remove(address);
    if (!isWhole) return;
    const placeOf = ({ connection, id }: Tab): string => `${connection} ${id}`;
    const kept = new Set(tabs.map(placeOf));
    for (const tab of this.heldBy(replica)) if (!kept.has(placeOf(tab))) this.remove(tab);
  }

  private put(tab: Tab): void {
    const { user, id } = tab;
    const before = this.find(tab, id);
    if (before && before.version > tab.version) return;
    if (before && before.site !== tab.site) this.remove(before);
    const { runInTab } = this.hooks;
    const sites = this.sitesByUser.get(user) ?? new Map<string, Site>();
    const site =
      sites.get(tab.site) ??
      (tab.site === BUILTIN
        ? new ExtensionBuiltins(runInTab)
        : new SiteSource(tab.site, runInTab, new Baseline(this.runtime, JSON.stringify(['site', tab.site]), user)));
    this.sitesByUser.set(user, sites.set(tab.site, site));
    site.tabs.set(keyOf(tab, id), tab);
    if (site.update()) this.hooks.toolsChanged(user);
    if (before?.site === tab.site && before.connection !== tab.connection) this.hooks.moved(tab);
  }

  /** A tab that has moved to another stream meanwhile stays. */
  private remove(address: TabAddress): void {
    const { user, id, connection } = address;
    const tab = this.find(address, id);
    const sites = this.sitesByUser.get(user);
    const site = tab && sites?.get(tab.site);
    if (!sites || !site || tab.connection !== connection) return;
    site.tabs.delete(keyOf(tab, id));
    if (site.tabs.size === 0) sites.delete(tab.site);
    if (sites.size === 0) this.sitesByUser.delete(user);
    if (site.update() || site.tabs.size === 0) this.hooks.toolsChanged(user);
    this.hooks.removed(tab);
  }

  private callRoll(): void {
    const replicas = new Set<string>();
    for (const { replica } of this.everyTab()) replicas.add(replica);
    for (const replica of replicas) {
      if (replica !== this.runtime.instanceId && !this.called.has(replica)) void this.dropIfAbsent(replica);
    }
  }

  private async dropIfAbsent(replica: string): Promise<void> {
    const tabs = this.heldBy(replica);
    this.called.add(replica);
    // With the database away nothing can be told, and the next roll call asks again.
    if (!(await this.runtime.bus.ask(HOLDS_PAGES, { replica }).catch(() => true))) {
      await pause(HANDOVER_MS);
      for (const tab of tabs) if (this.find(tab, tab.id) === tab) this.remove(tab);
    }
    this.called.delete(replica);
  }
}
