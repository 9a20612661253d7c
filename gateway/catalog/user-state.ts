import { applyChange, type Choices, NO_CHOICES } from '../../core/choices.js';
import type { ChoiceChange } from '../../core/wire.js';
import { LIST_KINDS, type ListKind } from '../protocol/revisions.js';
import type { Source } from '../sources/source.js';
import type { ChoiceStore } from '../store/store.js';
import type { Inventory } from './inventory.js';

/** Lists change in bursts, as when many servers connect. A watcher hears of a burst once. */
const BURST_MS = 15;

/** Something that changed for one user. */
export type CatalogChange =
  | { readonly kind: 'choices'; readonly change: ChoiceChange }
  | { readonly kind: 'status'; readonly source: Source }
  | { readonly kind: 'lists'; readonly lists: readonly ListKind[] };

export interface Watcher {
  readonly org: string | undefined;
  notify(change: CatalogChange): void;
  /** The lists that it is about to be told of. */
  burst?: Set<ListKind>;
}

/** What is kept in memory of a user who is about. */
export class UserState {
  choices: Choices = NO_CHOICES;
  /** -1 until the choices have been read. */
  revision = -1;
  usedAt = Date.now();
  readonly watchers = new Set<Watcher>();
  /** By the org and the roles that the user's credential names. */
  readonly inventories = new Map<string, Inventory>();
  /** The group that last pointed the user at each URI which no list settles. */
  readonly links = new Map<string, string>();
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    readonly user: string,
    private readonly store: ChoiceStore,
  ) {}

  load(): Promise<void> {
    return this.inTurn(async () => {
      if (this.revision < 0) await this.read();
    });
  }

  /** Takes in a change that the store has committed, and tells the watchers. */
  accept(revision: number, change: ChoiceChange): Promise<void> {
    return this.inTurn(async () => {
      if (revision <= this.revision) return;
      const isNext = this.revision >= 0 && revision === this.revision + 1;
      if (isNext) {
        this.choices = applyChange(this.choices, change);
        this.revision = revision;
      } else await this.read();
      this.notify(isNext ? { kind: 'choices', change } : { kind: 'lists', lists: LIST_KINDS });
    });
  }

  /** For when the store may have changed without a word of what changed. */
  reread(): Promise<void> {
    return this.inTurn(async () => {
      const before = this.revision;
      await this.read(false);
      if (this.revision !== before) this.notify({ kind: 'lists', lists: LIST_KINDS });
    });
  }

  notify(change: CatalogChange, org?: string): void {
    for (const watcher of this.watchers) {
      if (org !== undefined && watcher.org !== org) continue;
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

  private async read(areKnownOld = true): Promise<void> {
    // If this fails, the next request reads again instead of going by choices that are known to be old.
    if (areKnownOld) this.revision = -1;
    const { revision, mode, choices } = await this.store.read(this.user);
    this.choices = applyChange(NO_CHOICES, { mode, set: choices });
    this.revision = revision;
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.queue.then(work, work);
    this.queue = done;
    return done;
  }
}
