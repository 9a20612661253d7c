import type { ReactiveController, ReactiveElement } from 'lit';

const NEAR_END_PX = 24;
const MARGIN_PX = 8;

/** Keeps a scrolling box at its end as its content grows, until the reader scrolls up. */
export class AutoScroll implements ReactiveController {
  isFollowing = true;
  readonly #host: ReactiveElement;
  readonly #selector: string;
  readonly #landmark: string;
  readonly #sizes = new ResizeObserver(() => this.#scrollToEnd());
  #box?: Element | null;
  #top = 0;

  /** It never scrolls past the top of a `landmark`, such as a long form that is read from its start. */
  constructor(host: ReactiveElement, selector: string, landmark: string) {
    this.#landmark = landmark;
    this.#host = host;
    this.#selector = selector;
    host.addController(this);
  }

  /** Only scrolling up stops the following, because content that grows also moves the end out of view. */
  readonly handleScroll = (): void => {
    const box = this.#box;
    if (!box) return;
    const isAtEnd = box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_END_PX;
    const isFollowing = isAtEnd || (this.isFollowing && box.scrollTop >= this.#top);
    this.#top = box.scrollTop;
    this.#set(isFollowing);
  };

  resume(): void {
    this.#set(true);
    this.#scrollToEnd();
  }

  /** Stops the following, so that what the reader has just opened stays in view. */
  release(): void {
    this.#set(false);
  }

  hostUpdated(): void {
    const box = this.#host.renderRoot.querySelector(this.#selector);
    if (box === this.#box) return;
    this.#sizes.disconnect();
    this.#box = box;
    this.#top = 0;
    for (const element of box ? [box, ...box.children] : []) this.#sizes.observe(element);
    queueMicrotask(() => this.resume());
  }

  hostDisconnected(): void {
    this.#sizes.disconnect();
    this.#box = undefined;
  }

  #set(isFollowing: boolean): void {
    if (isFollowing !== this.isFollowing) this.#host.requestUpdate();
    this.isFollowing = isFollowing;
  }

  #scrollToEnd(): void {
    const box = this.#box;
    if (box && this.isFollowing) {
      const stop = box.querySelector(this.#landmark)?.getBoundingClientRect().top;
      box.scrollTop +=
        stop === undefined ? box.scrollHeight : Math.max(0, stop - box.getBoundingClientRect().top - MARGIN_PX);
    }
    this.handleScroll();
  }
}
