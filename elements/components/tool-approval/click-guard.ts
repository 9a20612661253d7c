import type { ReactiveController, ReactiveElement } from 'lit';

/** Longer than a double click, and than it takes to notice that something has changed under the pointer. */
const SETTLE_MS = 600;
const WATCH_MS = 100;

/** Where the layout puts an element. Scrolling does not change it. */
function placeOf(element: HTMLElement | null): string {
  let [x, y] = [0, 0];
  for (let at = element; at; at = at.offsetParent as HTMLElement | null) [x, y] = [x + at.offsetLeft, y + at.offsetTop];
  return element?.checkVisibility() ? `${x} ${y}` : '';
}

/** Lets a press count only if a person made it, and began it after the request had been in its place for a moment. */
export class ClickGuard implements ReactiveController {
  isReady = false;
  readonly #host: ReactiveElement;
  readonly #findButtons: () => HTMLElement | null;
  #subject?: unknown;
  #place = '';
  #since = 0;
  /** The press that is under way, and the request that it may answer, if any. A screen reader clicks with no press. */
  #press?: { subject: unknown };
  #watcher?: ReturnType<typeof setInterval>;

  constructor(host: ReactiveElement, findButtons: () => HTMLElement | null) {
    this.#host = host;
    this.#findButtons = findButtons;
    host.addController(this);
  }

  /** Says what the buttons now stand for. */
  show(subject: unknown): void {
    if (subject === this.#subject) return;
    this.#subject = subject;
    this.#place = '';
    this.isReady = false;
    clearInterval(this.#watcher);
    if (subject !== undefined) this.#watcher = setInterval(() => this.#look(), WATCH_MS);
  }

  /** For `pointerdown` and `keydown`. A key that is held down must not answer one request after another. */
  readonly begin = (event: Event): void => {
    if (event instanceof KeyboardEvent && event.key !== 'Enter' && event.key !== ' ') return;
    this.#look();
    const isFair = this.isReady && !(event as KeyboardEvent).repeat;
    this.#press = { subject: isFair ? this.#subject : undefined };
  };

  accepts(click: MouseEvent): boolean {
    this.#look();
    if (!click.isTrusted) return false;
    const press = this.#press;
    this.#press = undefined;
    return this.isReady && click.detail <= 1 && (!press || press.subject === this.#subject);
  }

  hostDisconnected(): void {
    this.show(undefined);
  }

  #look(): void {
    const place = document.hidden ? '' : placeOf(this.#findButtons());
    if (place !== this.#place || place === '') this.#since = performance.now();
    this.#place = place;
    const isReady = performance.now() - this.#since >= SETTLE_MS;
    if (isReady !== this.isReady) this.#host.requestUpdate();
    this.isReady = isReady;
  }
}
