import type { Replica } from './replicas.js';

/** Waits, for one message, until every other replica has confirmed it, one has answered it, or their leases are over. */
export class Confirmations {
  /** Resolves to the answer, if there was one. */
  readonly done: Promise<unknown>;
  private resolve!: (answer: unknown) => void;
  private readonly confirmed = new Set<string>();
  private expected?: readonly Replica[];
  private expectedAt = 0;
  private timer?: NodeJS.Timeout;
  private isOver = false;

  constructor() {
    this.done = new Promise((resolve) => {
      this.resolve = resolve;
    });
  }

  /** Names the replicas to wait for. Some may have confirmed already. */
  expect(replicas: readonly Replica[]): void {
    this.expected = replicas;
    this.expectedAt = performance.now();
    this.check();
  }

  add(replica: string, answer?: unknown): void {
    this.confirmed.add(replica);
    if (answer === undefined) this.check();
    else this.finish(answer);
  }

  private check(): void {
    if (!this.expected || this.isOver) return;
    clearTimeout(this.timer);
    const leases = this.expected.filter(({ id }) => !this.confirmed.has(id)).map(({ leaseMs }) => leaseMs);
    const leftMs = this.expectedAt + Math.max(0, ...leases) - performance.now();
    if (leftMs > 0) this.timer = setTimeout(() => this.check(), Math.ceil(leftMs));
    else this.finish(undefined);
  }

  private finish(answer: unknown): void {
    this.isOver = true;
    clearTimeout(this.timer);
    this.resolve(answer);
  }
}
