const MIN_PAUSE_MS = 1000;
/** The pause is this many times as long as the request took, so that a large record does not keep the gateway busy. */
const PAUSE_PER_LOAD = 5;
const MAX_PAUSE_MS = 60_000;

/** Holds the latest answer of a request, and repeats it when asked, at a pace that the gateway can bear. */
export class Refresher<Value> {
  value?: Value;
  failure?: Error;
  readonly #load: (signal: AbortSignal) => Promise<Value>;
  readonly #onChange: () => void;
  #running?: AbortController;
  #pause?: ReturnType<typeof setTimeout>;
  #isWanted = false;

  constructor(load: (signal: AbortSignal) => Promise<Value>, onChange: () => void) {
    this.#load = load;
    this.#onChange = onChange;
  }

  /** Reloads after the running request and its pause. For events from the gateway. */
  soon(): void {
    if (this.#running || this.#pause) this.#isWanted = true;
    else void this.now();
  }

  /** Cancels the running request and reloads. For the user's own actions. */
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
    const pause = Math.min(MAX_PAUSE_MS, Math.max(MIN_PAUSE_MS, (performance.now() - startedAt) * PAUSE_PER_LOAD));
    this.#pause = setTimeout(() => (this.#isWanted ? this.now() : this.stop()), pause);
    this.#onChange();
  }

  stop(): void {
    this.#running?.abort();
    clearTimeout(this.#pause);
    this.#running = undefined;
    this.#pause = undefined;
    this.#isWanted = false;
  }
}
