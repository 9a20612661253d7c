// Short handles by which a model names an element that it was shown.

const refs = new WeakMap<Element, { ref: string; name: string; former?: string }>();
let prefix: string | undefined;
let count = 0;

/** Frameworks reuse an element for other content, so one whose name has changed gets a new ref. */
export function refOf(element: Element, name: string): string {
  const known = refs.get(element);
  if (known?.name === name) return known.ref;
  // Random, so that a ref from an earlier page or another tab misses instead of hitting something else.
  prefix ??= Array.from({ length: 2 }, () => String.fromCharCode(97 + Math.random() * 26)).join('');
  const ref = `${prefix}${++count}`;
  refs.set(element, { ref, name, former: known?.ref });
  return ref;
}

export const lastRefOf = (element: Element): string | undefined => refs.get(element)?.ref;

export const formerRefOf = (element: Element): string | undefined => refs.get(element)?.former;
