import { isDeepStrictEqual } from 'node:util';
import { applyChange, type Choices, NO_CHOICES } from '../../core/choices.js';
import type { ChoiceChange } from '../../core/wire.js';
import type { ListKind } from '../protocol/revisions.js';
import type { Audience, Source } from '../sources/source.js';
import type { ProfileStore } from '../store/profile-store.js';
import type { Inventory } from './inventory.js';
import { ProfileCache, Slot } from './profiles/profile-cache.js';
import type { SwitchSet } from './profiles/switch-set.js';
import type { ChoicesMessage, ProfilesMessage } from './topics.js';
import { UserAsks } from './user-asks.js';
import type { View } from './view.js';

/** Lists change in bursts, as when many servers connect. A watcher hears of a burst once. */
const BURST_MS = 15;

/** Something that changed for one user. */
export type CatalogChange =
  | { readonly kind: 'choices'; readonly change: ChoiceChange; readonly before: Choices }
  /** The watcher now sees another profile, or its switches changed in a way that no one change describes. */
  | { readonly kind: 'replaced'; readonly before: Choices }
  /** The list of profiles changed, or which is active. */
  | { readonly kind: 'profiles' }
  | { readonly kind: 'status'; readonly source: Source }
  | { readonly kind: 'lists'; readonly lists: readonly ListKind[] };

export interface Watcher {
  readonly view: View;
  notify(change: CatalogChange): void;
  /** The set that it was last told of, and what its switches were then. */
  shown: SwitchSet;
  choices: Choices;
  /** The lists that it is about to be told of. */
  burst?: Set<ListKind>;
}

/** What is kept in memory of a user who is about. */
export class UserState {
  readonly unnamed = new Slot('');
  /** What callers follow who name no profile. */
  active = this.unnamed;
  /** One count for all of the user's profiles. */
  revision = -1;
  /** False until the choices are read, and while they are known to be old: a request then reads them first. */
  isCurrent = false;
  usedAt = Date.now();
  readonly asks = new UserAsks();
  readonly watchers = new Set<Watcher>();
  /** By the org and the roles that the user's credential names. */
  readonly inventories = new Map<string, Inventory>();
  /** The group that last pointed the user at each URI which no list settles. */
  readonly links = new Map<string, string>();
  private profiles?: ProfileCache;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    readonly user: string,
    private readonly store: ProfileStore,
  ) {}

  load(): Promise<void> {
    return this.inTurn(async () => {
      if (!this.isCurrent) await this.readAll();
    });
  }

  /** Undefined unless it is in memory. */
  findProfile(name: string): Slot | undefined {
    const slot = this.profiles?.find(name);
    return slot && slot.readAt >= 0 ? slot : undefined;
  }

  async loadProfile(name: string): Promise<Slot> {
    const slot = this.slotOf(name);
    await this.inTurn(async () => {
      if (slot.readAt < 0) await this.read([slot], false);
    });
    return slot;
  }

  /** Takes in a change that the store has committed, and tells those who see that profile. */
  accept({ revision, change, profile }: ChoicesMessage): Promise<void> {
    return this.inTurn(async () => {
      if (revision <= this.revision) return;
      if (!this.isNext(revision)) return this.readAll();
      this.revision = revision;
      const slot = profile === '' ? this.unnamed : this.findProfile(profile);
      if (!slot) return;
      // One that was read a moment ago may hold this change already, and later ones.
      if (slot.readAt < revision) slot.choices = applyChange(slot.choices, change);
      for (const watcher of this.watchers) {
        if (watcher.shown !== slot) continue;
        const before = watcher.choices;
        watcher.choices = slot.choices;
        watcher.notify({ kind: 'choices', change, before });
      }
    });
  }

  /** Takes in that profiles were saved, renamed, deleted or made active. */
  acceptProfiles({ revision, names, isListed, rebound }: ProfilesMessage): Promise<void> {
    return this.inTurn(async () => {
      const slots = names.flatMap((name) => this.profiles?.find(name) ?? []);
      if (rebound) {
        const pin = this.slotOf(rebound.to);
        await this.read([pin], false);
        for (const { view } of this.watchers) view.followToken(rebound.tokens, pin);
      }
      if (revision <= this.revision) return this.review();
      if (!this.isNext(revision)) return this.readAll();
      this.isCurrent = false;
      // Any later revision has a message of its own on the way.
      await this.catchUp(slots, revision);
      if (isListed) this.notify({ kind: 'profiles' });
    });
  }

  /** For when the store may have changed without a word of what changed. */
  reread(): Promise<void> {
    return this.inTurn(() => this.readAll(false));
  }

  /** Tells each watcher whose switches are no longer those that it was last told of. */
  review(): void {
    for (const watcher of this.watchers) {
      const { shown } = watcher.view;
      const before = watcher.choices;
      const isSame = shown.name === watcher.shown.name && shown.choices === before;
      watcher.shown = shown;
      watcher.choices = shown.choices;
      if (!isSame) watcher.notify({ kind: 'replaced', before });
    }
  }

  notify(change: CatalogChange, { org, client, exceptWindows }: Audience = {}): void {
    for (const watcher of this.watchers) {
      if (org !== undefined && watcher.view.caller.org !== org) continue;
      if (client !== undefined && watcher.view.connectedClient?.id !== client) continue;
      if (exceptWindows && watcher.view.connectedClient?.window) continue;
      if (change.kind !== 'lists') watcher.notify(change);
      else if (watcher.burst) for (const kind of change.lists) watcher.burst.add(kind);
      else this.startBurst(watcher, new Set(change.lists));
    }
  }

  private startBurst(watcher: Watcher, burst: Set<ListKind>): void {
    watcher.burst = burst;
    setTimeout(() => {
      watcher.burst = undefined;
      if (this.watchers.has(watcher)) watcher.notify({ kind: 'lists', lists: [...burst] });
    }, BURST_MS).unref();
  }

  private isNext(revision: number): boolean {
    return this.isCurrent && revision === this.revision + 1;
  }

  private slotOf(name: string): Slot {
    if (name === '') return this.unnamed;
    this.profiles ??= new ProfileCache();
    return this.profiles.find(name) ?? this.profiles.add(name);
  }

  private async readAll(areKnownOld = true): Promise<void> {
    const before = this.revision;
    const slots = [this.unnamed, ...(this.profiles?.all() ?? [])];
    if (areKnownOld) this.isCurrent = false;
    await this.catchUp(slots);
    if (this.revision !== before) this.notify({ kind: 'profiles' });
  }

  private async catchUp(slots: readonly Slot[], revision?: number): Promise<void> {
    const stored = await this.read(slots, true);
    this.revision = revision ?? stored;
    this.isCurrent = true;
    this.review();
  }

  /** Resolves to the stored revision. */
  private async read(slots: readonly Slot[], withActive: boolean): Promise<number> {
    const names = slots.map(({ name }) => name);
    const { revision, active, sets } = await this.store.read(this.user, names, withActive);
    if (withActive) this.active = this.slotOf(active);
    for (const slot of new Set(withActive ? [...slots, this.active] : slots)) {
      const stored = sets.get(slot.name);
      const choices = stored ? applyChange(NO_CHOICES, { mode: stored.mode, set: stored.choices }) : NO_CHOICES;
      if (!isDeepStrictEqual(choices, slot.choices)) slot.choices = choices;
      slot.exists = stored !== undefined;
      slot.readAt = revision;
    }
    return revision;
  }

  private inTurn(work: () => Promise<unknown>): Promise<void> {
    const done = this.queue.then(work, work) as Promise<void>;
    this.queue = done;
    return done;
  }
}
