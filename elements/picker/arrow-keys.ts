/** The rendered controls that the arrow keys stop at, in order, through shadow roots. */
export function stopsIn(root: ParentNode): HTMLElement[] {
  return [...root.querySelectorAll<HTMLElement>('*')].flatMap((element) =>
    'stop' in element.dataset ? element : element.shadowRoot ? stopsIn(element.shadowRoot) : [],
  );
}

/** Up and Down move from row to row. False when the key is another, or there is no row that way. */
export function moveByArrow(event: KeyboardEvent, root: ParentNode): boolean {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || event.altKey || event.ctrlKey || event.metaKey) return false;
  const stops = stopsIn(root);
  const path = event.composedPath();
  // A group's own switch counts as its header's row.
  const current = stops.findIndex((stop) => path.includes(stop.parentElement as Element));
  // With no row focused, the second in view: the first is a header that sticks.
  const next = current < 0 ? stops.filter(isInView).slice(0, 2).pop() : stops[current + step];
  if (!next) return false;
  event.preventDefault();
  focusStop(next);
  return true;
}

export function focusStop(stop: HTMLElement): void {
  // A browser would centre it, and the list would jump.
  stop.focus({ preventScroll: true });
  stop.parentElement?.scrollIntoView({ block: 'nearest' });
}

function isInView(stop: HTMLElement): boolean {
  const { x, y, width, height } = stop.getBoundingClientRect();
  return stop.contains((stop.getRootNode() as ShadowRoot).elementFromPoint(x + width / 2, y + height / 2));
}
