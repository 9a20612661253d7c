import type { ReactiveControllerHost } from 'lit';
import type { ResultText } from './strings.js';

/** The view state of a result: what is expanded and how many pages are shown, by a key for each part. */
export class ResultViewState {
  readonly t: ResultText;
  readonly #host: ReactiveControllerHost;
  readonly #state = new Map<string, unknown>();

  constructor(host: ReactiveControllerHost, t: ResultText) {
    this.#host = host;
    this.t = t;
  }

  /** `initial` is called once for each key. */
  get<Value>(key: string, initial: () => Value): Value {
    if (!this.#state.has(key)) this.#state.set(key, initial());
    return this.#state.get(key) as Value;
  }

  set(key: string, value: unknown): void {
    if (this.#state.get(key) === value) return;
    this.#state.set(key, value);
    this.#host.requestUpdate();
  }

  /** Shows more of something. The last press takes its button away, so the focus is left just before it. */
  extend(key: string, value: number, event: Event, isLast: boolean): void {
    const before = (event.currentTarget as Element).closest('.more')?.previousElementSibling;
    if (isLast && before instanceof HTMLElement) {
      before.tabIndex = -1;
      before.focus({ preventScroll: true });
    }
    this.set(key, value);
  }

  clear(): void {
    this.#state.clear();
  }
}
