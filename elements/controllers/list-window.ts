import { css, html, type ReactiveController, type ReactiveElement, type TemplateResult } from 'lit';
import { repeat } from 'lit/directives/repeat.js';

/** Rendered before anything is measured: more than a popover can show. */
const FIRST_ROWS = 13;
/** How far beyond the viewport items are rendered. It must exceed the spacers' reach, below. */
const OVERSCAN_PX = 320;

export const listWindowStyles = css`
  .window {
    outline: 0;
  }
  .spacer {
    box-sizing: content-box;
    visibility: hidden;
    overflow-anchor: none;
  }
  /* A spacer reaches under the items, so that it is noticed before its gap shows. */
  .spacer:first-child {
    padding-bottom: 150px;
    margin-bottom: -150px;
  }
  .spacer:last-child {
    padding-top: 150px;
    margin-top: -150px;
  }
`;

/**
 * Renders only the items near the view, between two spacers. It watches the spacers, not a scroll position, so
 * it works in any scroller and inside another window. Each item is one element, no lower than its `rows`.
 */
export class ListWindow<Item> implements ReactiveController {
  readonly #host: ReactiveElement;
  #observer?: IntersectionObserver;
  #list?: HTMLElement | null;
  #items: readonly Item[] = [];
  #rows: (item: Item) => number = () => 1;
  #start = 0;
  #end = 0;
  #hadFocus = false;

  constructor(host: ReactiveElement) {
    this.#host = host;
    host.addController(this);
  }

  /** Goes back to the top, for a new search. */
  reset(): void {
    this.#start = this.#end = 0;
  }

  /** `rows` is how many rows high an item is, when that is not one. */
  render(
    items: readonly Item[],
    key: (item: Item) => unknown,
    template: (item: Item, index: number) => unknown,
    rows?: (item: Item) => number,
  ): TemplateResult {
    const start = Math.max(0, Math.min(this.#start, items.length - 1));
    let end = start;
    for (let filled = 0; end < items.length && (end < this.#end || filled < FIRST_ROWS); end++) {
      filled += rows?.(items[end] as Item) ?? 1;
    }
    this.#items = items;
    this.#start = start;
    this.#end = end;
    if (rows) this.#rows = rows;

    const spacer = (from: number, to: number): TemplateResult => {
      const height = rows ? items.slice(from, to).reduce((sum, item) => sum + rows(item), 0) : to - from;
      // Set as a property: a strict CSP forbids the attribute.
      return html`<div class="spacer" ?hidden=${!height} .style=${`height:calc(${height}*var(--_row))`}></div>`;
    };
    const shown = repeat(items.slice(start, end), key, (item, index) => template(item, start + index));
    return html`<div class="window" tabindex="-1" @focusin=${this.#measure}>${spacer(0, start)}${shown}${spacer(end, items.length)}</div>`;
  }

  hostUpdate(): void {
    this.#hadFocus = !!this.#list?.contains((this.#host.renderRoot as ShadowRoot).activeElement);
  }

  hostUpdated(): void {
    const root = this.#host.renderRoot as ShadowRoot;
    this.#list = root.querySelector<HTMLElement>('.window');
    // The focused item was scrolled out: keep the keyboard in the list.
    if (this.#hadFocus && !root.activeElement) this.#list?.focus({ preventScroll: true });
    // Observing anew reports a spacer that never left the view.
    this.#observer?.disconnect();
    for (const spacer of root.querySelectorAll('.spacer:not([hidden])')) {
      this.#observer ??= new IntersectionObserver((entries) => {
        if (entries.some((entry) => entry.isIntersecting)) this.#measure();
      });
      this.#observer.observe(spacer);
    }
  }

  hostDisconnected(): void {
    this.#observer?.disconnect();
  }

  readonly #measure = (): void => {
    const items = this.#items;
    const list = this.#list;
    if (!list || this.#host.isUpdatePending || this.#end - this.#start === items.length) return;
    const boxes = [...list.children].slice(1, -1).map((child) => child.getBoundingClientRect());
    const { top, height } = list.getBoundingClientRect();
    const isRendered = (index: number): boolean => index >= this.#start && index < this.#end;
    const hiddenRows = items.reduce((sum, item, index) => (isRendered(index) ? sum : sum + this.#rows(item)), 0);
    const rowHeight = boxes.reduce((rest, box) => rest - box.height, height) / hiddenRows;
    if (!(rowHeight > 0)) return;

    let start = 0;
    let end = 0;
    for (let edge = top; end < items.length && (!end || edge < innerHeight + OVERSCAN_PX); end++) {
      if (edge <= -OVERSCAN_PX) start = end;
      edge += boxes[end - this.#start]?.height ?? this.#rows(items[end] as Item) * rowHeight;
    }
    if (start === this.#start && end <= this.#end) return;
    this.#start = start;
    this.#end = end;
    this.#host.requestUpdate();
  };
}
