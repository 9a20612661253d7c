import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matchesAny, matchesPattern } from './patterns.js';
import { holds } from './test-support/holds.js';

test.each([
  ['read_*', 'read_file', true],
  ['read_*', 'unread_file', false],
  ['*_file', 'read_files', false],
  ['*', '', true],
  ['a*a', 'a', false],
  ['get.?', 'get_x', false],
  ['Read', 'read', false],
])('%s against %j is %s', (pattern, name, fits) => {
  expect(matchesPattern(pattern, name)).toBe(fits);
});

test('`*` stands for any text, exactly as `.*` does in a regular expression', () => {
  const text = (...letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 6 });
  return holds(
    fc.property(text('a', 'b', '*'), fc.array(text('a', 'b'), { minLength: 10 }), (pattern, names) => {
      const expression = new RegExp(`^${pattern.replaceAll('*', '.*')}$`);
      for (const name of names) expect(matchesPattern(pattern, name)).toBe(expression.test(name));
    }),
  );
});

test('a pattern that would hang a regular expression is answered', () => {
  expect(matchesPattern(`${'a*'.repeat(500)}b`, 'a'.repeat(10_000))).toBe(false);
});

test('a list of patterns fits when one of them does', () => {
  expect([matchesAny(['x', 'read_*'], 'read_file'), matchesAny([], 'read_file')]).toEqual([true, false]);
});
