import { pause } from '../../../kernel/timing.js';
import type { ListKind } from '../../../protocol/revisions.js';

const MIN_AGE_MS = 5000;
const MAX_AGE_MS = 300_000;
/** A list counts as fresh for this many times as long as it took to read. */
const AGE_PER_COST = 100;
const MAX_GAP_MS = 2000;

/** Decides when to read a server's lists: one read of a kind at a time, and once more if it changed meanwhile. */
export class ListRefresher {
  private readonly running = new Map<ListKind, Promise<void>>();
  private readonly outdated = new Set<ListKind>();
  private readonly failed = new Set<ListKind>();
  private readonly freshUntil = new Map<ListKind, number>();

  /** `read` resolves to whether it worked, and never rejects. */
  constructor(private readonly read: (kind: ListKind) => Promise<boolean>) {}

  get isReading(): boolean {
    return this.running.size > 0;
  }

  async refresh(kinds: readonly ListKind[]): Promise<void> {
    for (const kind of kinds) {
      this.outdated.add(kind);
      if (!this.running.has(kind)) this.running.set(kind, this.run(kind));
    }
    await Promise.all(kinds.map((kind) => this.running.get(kind)));
  }

  refreshIfIdle(kind: ListKind): void {
    if (!this.running.has(kind)) void this.refresh([kind]);
  }

  refreshIfOld(kind: ListKind): void {
    if (Date.now() >= (this.freshUntil.get(kind) ?? 0)) this.refreshIfIdle(kind);
  }

  hasFailed(kind: ListKind): boolean {
    return this.failed.has(kind);
  }

  /** A read that starts now sees every change announced so far. */
  noteStarted(kind: ListKind): void {
    this.outdated.delete(kind);
  }

  private async run(kind: ListKind): Promise<void> {
    for (let round = 0; ; round++) {
      const startedAt = Date.now();
      const worked = await this.read(kind);
      if (worked) this.failed.delete(kind);
      else this.failed.add(kind);
      const age = Math.min(MAX_AGE_MS, Math.max(MIN_AGE_MS, (Date.now() - startedAt) * AGE_PER_COST));
      this.freshUntil.set(kind, Date.now() + age);
      if (!worked || !this.outdated.has(kind)) break;
      // A server that never stops announcing changes is read less and less often.
      await pause(Math.min(MAX_GAP_MS, 10 * 2 ** round));
    }
    this.running.delete(kind);
  }
}
