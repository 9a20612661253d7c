/**
 * Runs at most `limit` pieces of work at once. The others wait, and start in the order in which they came.
 * `new Semaphore(1)` is a mutex.
 */
export class Semaphore {
  readonly #waiting: (() => void)[] = [];
  #free: number;

  constructor(limit: number) {
    this.#free = limit;
  }

  /** Work that need not wait starts before this returns. `signal` cancels the wait, but not work that has started. */
  async run<T>(work: () => T | Promise<T>, signal?: AbortSignal): Promise<T> {
    signal?.throwIfAborted();
    if (this.#free > 0) this.#free--;
    else await this.#wait(signal);
    try {
      return await work();
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#free++;
    }
  }

  #wait(signal?: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const cancel = (): void => {
        this.#waiting.splice(this.#waiting.indexOf(start), 1);
        reject(signal?.reason);
      };
      const start = (): void => {
        signal?.removeEventListener('abort', cancel);
        resolve();
      };
      signal?.addEventListener('abort', cancel);
      this.#waiting.push(start);
    });
  }
}

/** A mutex for each key. A key takes memory only while it has work. */
export class KeyedMutex {
  readonly #entries = new Map<string, { mutex: Semaphore; pending: number }>();

  /** How much work of this key is running or waiting. */
  pending(key: string): number {
    return this.#entries.get(key)?.pending ?? 0;
  }

  async run<T>(key: string, work: () => T | Promise<T>, signal?: AbortSignal): Promise<T> {
    const entry = this.#entries.get(key) ?? { mutex: new Semaphore(1), pending: 0 };
    this.#entries.set(key, entry);
    entry.pending++;
    try {
      return await entry.mutex.run(work, signal);
    } finally {
      if (--entry.pending === 0) this.#entries.delete(key);
    }
  }
}
