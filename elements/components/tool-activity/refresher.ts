const LEAST_REST_MS = 1000;
/** A long record takes long to read, and a watcher must not keep the gateway at it all the time. */
const REST_PER_LOAD = 5;
const LONGEST_REST_MS = 60_000;

/** Holds the latest answer of a request, and repeats it when asked, at a pace that the gateway can bear. */
export class Refresher<Value> {
  value?: Value;
  failure?: Error;
  readonly #load: (signal: AbortSignal) => Promise<Value>;
  readonly #onChange: () => void;
  #running?: AbortController;
  #resting?: ReturnType<typeof setTimeout>;
  #isWanted = false;

  constructor(load: (signal: AbortSignal) => Promise<Value>, onChange: () => void) {
    this.#load = load;
    this.#onChange = onChange;
  }

  /** For news: after the request that is running, and its rest. */
  soon(): void {
    if (this.#running || this.#resting) this.#isWanted = true;
    else void this.now();
  }

  /** For what the user did: in place of the request that is running. */
  async now(): Promise<void> {
    this.stop();
    const running = new AbortController();
    const startedAt = performance.now();
    this.#running = running;
    const answer = await this.#load(running.signal).then(
      (value) => ({ value, failure: undefined }),
      (failure: Error) => ({ failure }),
    );
    if (running.signal.aborted) return;
    Object.assign(this, answer);
    this.#running = undefined;
    const rest = Math.min(LONGEST_REST_MS, Math.max(LEAST_REST_MS, (performance.now() - startedAt) * REST_PER_LOAD));
    this.#resting = setTimeout(() => (this.#isWanted ? this.now() : this.stop()), rest);
    this.#onChange();
  }

  stop(): void {
    this.#running?.abort();
    clearTimeout(this.#resting);
    this.#running = undefined;
    this.#resting = undefined;
    this.#isWanted = false;
  }
}
