import type { Bus } from '../../kernel/bus.js';
import { MESSAGES_MISSED } from '../../kernel/bus.js';
import { type CallRow, linesOf } from '../../store/call-lines.js';
import { type Maker, type Reach, reaches } from './reach.js';
import { CALLS_RECORDED, RECORD_WATCHED } from './topics.js';

interface Watcher {
  readonly reach: Reach;
  tell(): void;
}

/** Tells those who watch the record, on any replica, that it has more for them. */
export class Watchers {
  private readonly here = new Set<Watcher>();
  /** Once the other replicas have said that nobody watches, they hear nothing until somebody does. */
  private mayBeElsewhere = true;
  /** Shows that somebody began to watch while that answer was on its way. */
  private arrivals = 0;

  constructor(private readonly bus: Bus) {
    const suspect = (): void => {
      this.mayBeElsewhere = true;
      this.arrivals++;
    };
    bus.subscribe(RECORD_WATCHED, suspect);
    bus.subscribe(MESSAGES_MISSED, () => {
      suspect();
      for (const watcher of this.here) watcher.tell();
    });
    bus.answer(CALLS_RECORDED, ({ makers }) => {
      this.tellHere(makers);
      return this.here.size > 0 || undefined;
    });
  }

  /** Resolves, once every replica knows of it, to what stops it. */
  async add(watcher: Watcher): Promise<() => void> {
    const stop = (): void => void this.here.delete(watcher);
    this.here.add(watcher);
    await this.bus.publish(RECORD_WATCHED, {}).catch((error: unknown) => {
      stop();
      throw error;
    });
    return stop;
  }

  async announce(rows: readonly CallRow[]): Promise<void> {
    if (this.here.size === 0 && !this.mayBeElsewhere) return;
    const lines = rows.flatMap((row) => linesOf(row));
    const makers = [...new Map(lines.map(({ user, org }) => [`${user}\n${org}`, [user, org] as const])).values()];
    this.tellHere(makers);
    if (!this.mayBeElsewhere) return;
    const { arrivals } = this;
    const isWatched = await this.bus.ask(CALLS_RECORDED, { makers }).catch(() => true);
    if (!isWatched && arrivals === this.arrivals) this.mayBeElsewhere = false;
  }

  private tellHere(makers: readonly Maker[]): void {
    for (const watcher of this.here) if (makers.some((maker) => reaches(watcher.reach, maker))) watcher.tell();
  }
}
