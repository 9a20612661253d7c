import { abortable } from './abortable.js';

/** Lets a number of long requests run at once. The others wait, in order. */
export class Lanes {
  readonly #waiting = new Set<() => void>();
  readonly #outer?: Lanes;
  #free: number;

  /** With `outer`, these are a share of those lanes. */
  constructor(count: number, outer?: Lanes) {
    this.#outer = outer;
    this.#free = count;
  }

  async run<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    if (this.#free > 0) this.#free--;
    else await this.#wait(signal);
    try {
      return await (this.#outer ? this.#outer.run(signal, work) : work());
    } finally {
      this.#release();
    }
  }

  async #wait(signal: AbortSignal): Promise<void> {
    let admit = (): void => {};
    const admitted = new Promise<void>((resolve) => {
      admit = resolve;
    });
    this.#waiting.add(admit);
    await abortable(admitted, signal).catch((error: unknown) => {
      // It may have been given a lane in the same instant.
      if (!this.#waiting.delete(admit)) this.#release();
      throw error;
    });
  }

  #release(): void {
    const [next] = this.#waiting;
    if (!next) return void this.#free++;
    this.#waiting.delete(next);
    next();
  }
}
