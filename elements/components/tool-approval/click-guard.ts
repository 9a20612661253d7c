import type { ReactiveController, ReactiveElement } from 'lit';

/** Longer than a double click, and than it takes to notice that something has changed under the pointer. */
const SETTLE_MS = 600;
const WATCH_MS = 100;

/** Where the layout puts an element. Scrolling does not change it. */
function positionOf(element: HTMLElement | null): string {
  let [x, y] = [0, 0];
  for (let at = element; at; at = at.offsetParent as HTMLElement | null) [x, y] = [x + at.offsetLeft, y + at.offsetTop];
  return element?.checkVisibility() ? `${x} ${y}` : '';
}

/** Lets a press count only if a person made it, and began it after the request had stayed in place for a moment. */
export class ClickGuard implements ReactiveController {
  isReady = false;
  readonly #host: ReactiveElement;
  readonly #findButtons: () => HTMLElement | null;
  #subject?: unknown;
  #position = '';
  #since = 0;
  /** The press that is under way, and the request that it may answer, if any. A screen reader clicks with no press. */
  #press?: { subject: unknown };
  #watcher?: ReturnType<typeof setInterval>;

  constructor(host: ReactiveElement, findButtons: () => HTMLElement | null) {
    this.#host = host;
    this.#findButtons = findButtons;
    host.addController(this);
  }

  /** Sets the request that the buttons answer, and starts the wait again. */
  show(subject: unknown): void {
    if (subject === this.#subject) return;
    this.#subject = subject;
    this.#position = '';
    this.isReady = false;
    clearInterval(this.#watcher);
    if (subject !== undefined) this.#watcher = setInterval(() => this.#checkPosition(), WATCH_MS);
  }

  /** For `pointerdown` and `keydown`. A key that is held down must not answer one request after another. */
  readonly begin = (event: Event): void => {
    if (event instanceof KeyboardEvent && event.key !== 'Enter' && event.key !== ' ') return;
    this.#checkPosition();
    const counts = this.isReady && !(event as KeyboardEvent).repeat;
    this.#press = { subject: counts ? this.#subject : undefined };
  };

  accepts(click: MouseEvent): boolean {
    this.#checkPosition();
    if (!click.isTrusted) return false;
    const press = this.#press;
    this.#press = undefined;
    return this.isReady && click.detail <= 1 && (!press || press.subject === this.#subject);
  }

  hostDisconnected(): void {
    this.show(undefined);
  }

  #checkPosition(): void {
    const position = document.hidden ? '' : positionOf(this.#findButtons());
    if (position !== this.#position || position === '') this.#since = performance.now();
    this.#position = position;
    const isReady = performance.now() - this.#since >= SETTLE_MS;
    if (isReady !== this.isReady) this.#host.requestUpdate();
    this.isReady = isReady;
  }
}
