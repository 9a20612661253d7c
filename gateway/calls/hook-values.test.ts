import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseJson, stringifyJson } from '../protocol/json.js';
import { copyForHook, copyFromHook } from './hook-values.js';

function through(hook, json) {
  const original = parseJson(json);
  return stringifyJson(copyFromHook(hook(copyForHook(original)), original, 'It'));
}

test('a number that a hook moves keeps its digits, unless another rounds to the same double', () => {
  const starts = ['1', '1234567890123456', '123456789012345678', '12345678901234.567', '0.1234567890123456'];
  const number = fc.tuple(fc.constantFrom(...starts), fc.integer({ min: 1, max: 9 })).map((parts) => parts.join(''));
  fc.assert(
    fc.property(number, number, (a, b) => {
      const move = () => through((copy) => ({ moved: [copy.a] }), `{"a":${a},"b":${b}}`);
      if (a !== b && Number(a) === Number(b)) expect(move).toThrow('differ only in digits');
      else expect(move()).toBe(`{"moved":[${a}]}`);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('a decimal that is only padded with zeros is the same number as the plain one', () => {
  const json = '{"a":0.000000000000000000,"b":0,"c":10.500000000000000000,"d":10.5}';
  expect(through(({ a, c }) => ({ moved: [a, c] }), json)).toBe('{"moved":[0,10.5]}');
  expect(through((copy) => copy, json)).toBe(json);
});
