import { act } from './changes.js';
import { mention } from './describe.js';
import { findOne, hasTarget, type Target } from './find.js';
import { reveal } from './focus.js';
import type { Scan, Seen } from './scan.js';

export type Direction = 'up' | 'down' | 'top' | 'bottom';

const overflows = (element: Element): boolean => element.scrollHeight > element.clientHeight + 1;
const scrolls = (element: Element): boolean =>
  overflows(element) && /auto|scroll/.test(getComputedStyle(element).overflowY);

/** The nearest pane around `seen`, else the page; in an app whose page stands still, its largest pane. */
export function scrollerOf(scan: Scan, seen = scan.modal): Element {
  const page = document.scrollingElement ?? document.documentElement;
  for (let at = seen; at?.parent; at = at.parent) if (scrolls(at.element)) return at.element;
  if (overflows(page)) return page;
  const area = (element: Element): number => element.clientWidth * element.clientHeight;
  const panes = scan.all.map(({ element }) => element).filter(scrolls);
  return panes.sort((a, b) => area(b) - area(a))[0] ?? page;
}

export function scrollPosition({ scrollTop, scrollHeight, clientHeight }: Element): string {
  const range = scrollHeight - clientHeight;
  if (range <= 1) return 'everything fits without scrolling';
  if (scrollTop < 1) return 'at the top';
  return scrollTop >= range - 1 ? 'at the bottom' : `${Math.round((100 * scrollTop) / range)}% of the way down`;
}

export function scrollPane(scan: Scan, seen: Seen | undefined, direction: Direction): string {
  const pane = scrollerOf(scan, seen);
  const step = pane.clientHeight * 0.9;
  const before = pane.scrollTop;
  const top = { up: before - step, down: before + step, top: 0, bottom: pane.scrollHeight }[direction];
  pane.scrollTo({ top, behavior: 'instant' });
  return `${pane.scrollTop === before ? 'Did not move' : 'Scrolled'}: ${scrollPosition(pane)}.`;
}

export function scrollTarget(target: Target, direction: Direction | undefined, signal: AbortSignal): Promise<string> {
  return act(signal, (scan) => {
    const seen = hasTarget(target) ? findOne(scan, target, 'element') : undefined;
    if (direction) return scrollPane(scan, seen, direction);
    if (!seen) throw new Error('Give a direction, or an element to scroll to.');
    reveal(seen.element, 'center');
    return `Scrolled to ${mention(scan, seen)}: ${scrollPosition(scrollerOf(scan, seen))}.`;
  });
}
