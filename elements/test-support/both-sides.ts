// For a browser, what `test/limits` has for Node.
import { expect } from 'chai';

/**
 * `attempt` tries a size, and gives the refusal's words, or nothing when it is taken. It is given `limit`, and then one
 * more. The refusal must hold `words`, which are the figure unless the row says otherwise.
 */
type Limit = [what: string, limit: number, attempt: (size: number) => unknown, words?: string];

export const x = (length: number) => 'x'.repeat(length);
export const times = <Item>(length: number, make: (index: number) => Item) =>
  Array.from({ length }, (_, at) => make(at));
/** For what is cut and not refused. */
export const keptOf = (size: number, kept: { length: number }) =>
  kept.length === size ? undefined : `kept ${kept.length}`;

export function tryBothSides(limits: Limit[]): void {
  for (const [what, limit, attempt, words = String(limit)] of limits) {
    it(`${what}: ${limit} and no more`, async () => {
      expect(await attempt(limit)).to.equal(undefined);
      expect(await attempt(limit + 1)).to.contain(words);
    });
  }
}
