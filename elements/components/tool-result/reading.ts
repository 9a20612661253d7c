import type { ReactiveControllerHost } from 'lit';
import type { ResultText } from './strings.js';

/** What a reader has opened, switched or asked more of, by place. Only that much is rendered. */
export class Reading {
  readonly t: ResultText;
  readonly #host: ReactiveControllerHost;
  readonly #state = new Map<string, unknown>();

  constructor(host: ReactiveControllerHost, t: ResultText) {
    this.#host = host;
    this.t = t;
  }

  /** `first` is asked once for each place. */
  get<Value>(place: string, first: () => Value): Value {
    if (!this.#state.has(place)) this.#state.set(place, first());
    return this.#state.get(place) as Value;
  }

  set(place: string, value: unknown): void {
    if (this.#state.get(place) === value) return;
    this.#state.set(place, value);
    this.#host.requestUpdate();
  }

  /** Shows more of something. The last press takes its button away, so the focus is left just before it. */
  extend(place: string, value: number, event: Event, isLast: boolean): void {
    const before = (event.currentTarget as Element).closest('.more')?.previousElementSibling;
    if (isLast && before instanceof HTMLElement) {
      before.tabIndex = -1;
      before.focus({ preventScroll: true });
    }
    this.set(place, value);
  }

  clear(): void {
    this.#state.clear();
  }
}
