import type { ReactiveController, ReactiveElement } from 'lit';

/** Moves the focus after a render: to where it was asked to go, or to a fallback when the focused element was removed. */
export class FocusController implements ReactiveController {
  readonly #host: ReactiveElement;
  readonly #fallback: string;
  readonly #isBlocked: () => boolean;
  #wanted?: string;
  #focused?: Element | null;

  /** A request for an element that is not there yet is kept for later renders, unless `isBlocked` says that it will not come. */
  constructor(host: ReactiveElement, fallback: string, isBlocked: () => boolean) {
    this.#host = host;
    this.#fallback = fallback;
    this.#isBlocked = isBlocked;
    host.addController(this);
  }

  /** Renders the host again, and then focuses the first match of `selector`, if one is given. */
  update(selector?: string): void {
    this.#wanted = selector ?? this.#wanted;
    this.#host.requestUpdate();
  }

  hostUpdate(): void {
    this.#focused = this.#host.shadowRoot?.activeElement;
  }

  hostUpdated(): void {
    // The button that was pressed may have been removed with its question or its notice.
    const selector = this.#wanted ?? (this.#focused && !this.#focused.isConnected ? this.#fallback : undefined);
    const target = selector && this.#host.renderRoot.querySelector<HTMLElement>(selector);
    if (target) target.focus();
    if (target || this.#isBlocked()) this.#wanted = undefined;
  }
}
