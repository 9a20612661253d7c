import { runAndReport } from './changes.js';
import { describeBriefly } from './describe.js';
import { findOne, hasTarget, type Target } from './find.js';
import { scrollIntoView } from './focus.js';
import type { PageNode, Scan } from './scan.js';

export type Direction = 'up' | 'down' | 'top' | 'bottom';

const overflows = (element: Element): boolean => element.scrollHeight > element.clientHeight + 1;
const scrolls = (element: Element): boolean =>
  overflows(element) && /auto|scroll/.test(getComputedStyle(element).overflowY);

/** The nearest pane around `pageNode`, else the page; in an app whose page stands still, its largest pane. */
export function scrollerOf(scan: Scan, pageNode = scan.modal): Element {
  const page = document.scrollingElement ?? document.documentElement;
  for (let at = pageNode; at?.parent; at = at.parent) if (scrolls(at.element)) return at.element;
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

export function scrollPane(scan: Scan, pageNode: PageNode | undefined, direction: Direction): string {
  const pane = scrollerOf(scan, pageNode);
  const step = pane.clientHeight * 0.9;
  const before = pane.scrollTop;
  const top = { up: before - step, down: before + step, top: 0, bottom: pane.scrollHeight }[direction];
  pane.scrollTo({ top, behavior: 'instant' });
  return `${pane.scrollTop === before ? 'Did not move' : 'Scrolled'}: ${scrollPosition(pane)}.`;
}

export function scrollTarget(target: Target, direction: Direction | undefined, signal: AbortSignal): Promise<string> {
  return runAndReport(signal, (scan) => {
    const pageNode = hasTarget(target) ? findOne(scan, target, 'element') : undefined;
    if (direction) return scrollPane(scan, pageNode, direction);
    if (!pageNode) throw new Error('Give a direction, or an element to scroll to.');
    scrollIntoView(pageNode.element, 'center');
    return `Scrolled to ${describeBriefly(scan, pageNode)}: ${scrollPosition(scrollerOf(scan, pageNode))}.`;
  });
}
