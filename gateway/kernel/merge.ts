/**
 * `{ ...base, ...changes }`, for the call path. On Node 20, adding a key to a spread copy makes a new hidden class
 * each time, which is four times slower and leaves garbage in the old generation.
 */
export function merge<Base extends object, Changes extends object | undefined>(
  base: Base,
  changes: Changes,
): Base & NonNullable<Changes> {
  // Assigning that key, which JSON can hold, would set the copy's prototype instead.
  const copy = Object.hasOwn(base, '__proto__') ? { ...base } : Object.assign({}, base);
  return Object.assign(copy, changes) as Base & NonNullable<Changes>;
}
