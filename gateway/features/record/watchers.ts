import { type Bus, MESSAGES_MISSED } from '../../kernel/bus.js';
import { type CallOwner, isInScope, type ReadScope } from './read-scope.js';
import type { CallRow } from './schema.js';
import { CALLS_RECORDED, RECORD_WATCHED } from './topics.js';

interface Watcher {
  readonly scope: ReadScope;
  notify(): void;
}

/** Notifies those who watch the record, on any replica, of new calls that they may read. */
export class Watchers {
  private readonly local = new Set<Watcher>();
  /** Once the other replicas have said that nobody watches, nothing is sent to them until somebody does. */
  private mayHaveRemoteWatchers = true;
  /** Counts new watchers, to notice one that began while that answer was on its way. */
  private arrivals = 0;

  constructor(private readonly bus: Bus) {
    const expectRemoteWatchers = (): void => {
      this.mayHaveRemoteWatchers = true;
      this.arrivals++;
    };
    bus.subscribe(RECORD_WATCHED, expectRemoteWatchers);
    bus.subscribe(MESSAGES_MISSED, () => {
      expectRemoteWatchers();
      for (const watcher of this.local) watcher.notify();
    });
    bus.answer(CALLS_RECORDED, ({ owners }) => {
      this.notifyLocal(owners);
      return this.local.size > 0 || undefined;
    });
  }

  /** Resolves, once every replica knows of the watcher, to a function that removes it. */
  async add(watcher: Watcher): Promise<() => void> {
    const stop = (): void => void this.local.delete(watcher);
    this.local.add(watcher);
    await this.bus.publish(RECORD_WATCHED, {}).catch((error: unknown) => {
      stop();
      throw error;
    });
    return stop;
  }

  async announce(rows: readonly Pick<CallRow, 'user' | 'org'>[]): Promise<void> {
    if (this.local.size === 0 && !this.mayHaveRemoteWatchers) return;
    const owners = [...new Map(rows.map(({ user, org }) => [`${user}\n${org}`, [user, org ?? ''] as const])).values()];
    this.notifyLocal(owners);
    if (!this.mayHaveRemoteWatchers) return;
    const { arrivals } = this;
    const isWatched = await this.bus.ask(CALLS_RECORDED, { owners }).catch(() => true);
    if (!isWatched && arrivals === this.arrivals) this.mayHaveRemoteWatchers = false;
  }

  private notifyLocal(owners: readonly CallOwner[]): void {
    for (const watcher of this.local) if (owners.some((owner) => isInScope(watcher.scope, owner))) watcher.notify();
  }
}
