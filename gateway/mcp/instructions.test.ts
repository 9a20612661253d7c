import fc from 'fast-check';
import { expect, test } from 'vitest';
import { joinWithinCap } from './instructions.js';

const word = fc.stringMatching(/^[a-z]{1,12}$/);
const text = fc.array(word, { minLength: 1, maxLength: 300, size: 'max' }).map((words) => words.join(' '));
const parts = fc.array(fc.record({ title: word, text }), { maxLength: 12 });

test('instructions never pass the cap, and what is cut from each is its rest', () => {
  const property = fc.property(parts, fc.integer({ min: 300, max: 4096 }), (given, cap) => {
    const { joined, rests } = joinWithinCap(given, cap);
    expect(joined.length).toBeLessThanOrEqual(cap);
    for (const [at, { text }] of given.entries()) {
      expect(text.endsWith(rests[at])).toBe(true);
      expect(joined).toContain(text.slice(0, text.length - rests[at].length).trimEnd());
    }
    if (joinWithinCap(given, Infinity).joined.length <= cap) expect(rests.join('')).toBe('');
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
