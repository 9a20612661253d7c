import { expect, test } from 'vitest';

/**
 * `attempt` tries a size, and gives the refusal's words, or nothing when it is taken. It is given `limit`, and then one
 * more. The refusal must hold `words`, which are the figure unless the row says otherwise.
 */
export type Limit = [what: string, limit: number, attempt: (size: number) => unknown, words?: string];

export const KIB = 1024;
export const MIB = 1024 * KIB;
export const x = (length: number) => 'x'.repeat(length);
export const times = (length: number, make: (index: number) => unknown) => Array.from({ length }, (_, at) => make(at));
export const keyed = (length: number, value: unknown) => Object.fromEntries(times(length, (at) => [`k${at}`, value]));

/** What `make` gives for the padding that makes its JSON this long. */
export function paddedTo(length: number, make: (padding: string) => unknown) {
  return make(x(length - JSON.stringify(make('')).length));
}

export async function thrownBy(work: () => unknown): Promise<string | undefined> {
  try {
    await work();
    return undefined;
  } catch (error) {
    return error.message;
  }
}

export function tryBothSides(limits: Limit[]): void {
  for (const [what, limit, attempt, words = String(limit)] of limits) {
    test(`${what}: ${limit} and no more`, async () => {
      expect(await attempt(limit)).toBeUndefined();
      expect(await attempt(limit + 1)).toContain(words);
    });
  }
}
