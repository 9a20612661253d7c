// A call's id has 27 digits in base 36, and ids sort by time:
//   the second (7), the millisecond (2), what makes it unique (16), the index of its arguments in their sealed list (2)
// Format 1 sealed the arguments of up to five calls in one list. For any later call the index is 0.
import { randomBytes } from 'node:crypto';

const LAST_TIME = 36 ** 7 * 1000 - 1;

export const base36 = (value: number, digits: number): string => value.toString(36).padStart(digits, '0');

/** Sorts before the ids of this time and later, and after all earlier ones. */
export function idPrefixOf(time: number): string {
  const ms = Math.min(Math.max(0, time), LAST_TIME);
  return base36(Math.floor(ms / 1000), 7) + base36(ms % 1000, 2);
}

export function argumentIndexOf(id: string): number {
  return Number.parseInt(id.slice(-2), 36);
}

/** Ids of one millisecond sort in the order in which they were made. */
export function createIdGenerator(): (time: number) => string {
  const processId = randomBytes(4).toString('hex');
  let count = 0;
  return (time) => `${idPrefixOf(time)}${processId}${base36(count++ % 36 ** 8, 8)}00`;
}
