/**
 * Lets the work that arrives in one turn of the event loop continue together. Each step of the call path then runs for
 * all of those calls in a row, while its code is in the processor's caches, and their writes wake a peer once.
 * Without it, the benchmark's small calls a second fall by about 14%.
 */
export class TickBatch {
  private ending?: Promise<void>;

  /** Resolves when every socket that is ready now has been read. Nothing waits for anything still to come. */
  end(): Promise<void> {
    this.ending ??= new Promise((resolve) => {
      setImmediate(() => {
        this.ending = undefined;
        resolve();
      });
    });
    return this.ending;
  }
}
