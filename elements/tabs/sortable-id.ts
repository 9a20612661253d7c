/** A random id that sorts by age. It does not use `crypto.randomUUID`, which only secure pages have. */
export function newSortableId(): string {
  return [Date.now(), ...crypto.getRandomValues(new Uint32Array(3))].map((part) => part.toString(36)).join('-');
}
