import fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonicalJson } from './canonical-json.js';

const seeded = { seed: 8, numRuns: 200 };
const json = fc.jsonValue().map((value) => JSON.parse(JSON.stringify(value)));

function reversed(value) {
  if (Array.isArray(value)) return value.map(reversed);
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value)
      .reverse()
      .map(([key, member]) => [key, reversed(member)]),
  );
}

test('the order of keys makes no difference, and nothing else is lost', () => {
  fc.assert(
    fc.property(json, fc.constantFrom('', '  '), (value, indent) => {
      expect(canonicalJson(reversed(value), indent)).toBe(canonicalJson(value, indent));
      expect(JSON.parse(canonicalJson(value, indent))).toEqual(value);
    }),
    seeded,
  );
});

test('the order of required names makes no difference, but that of any other list does', () => {
  expect(canonicalJson({ required: ['b', 'a'], enum: ['b', 'a'] })).toBe('{"enum":["b","a"],"required":["a","b"]}');
});

test('a key named __proto__ counts like any other', () => {
  expect(canonicalJson(JSON.parse('{"b":1,"__proto__":{"a":1}}'))).toBe('{"__proto__":{"a":1},"b":1}');
});

test('no nesting is too deep, and indenting it does not blow it up', () => {
  let value = [];
  for (let depth = 0; depth < 20_000; depth++) value = [value];
  expect(canonicalJson(value)).toHaveLength(40_002);
  expect(canonicalJson(value, ' ').length).toBeLessThan(1_000_000);
});
