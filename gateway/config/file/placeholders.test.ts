import fc from 'fast-check';
import { expect, test } from 'vitest';
import { expandPlaceholders } from './placeholders.js';

function expand(text: string, variables: Record<string, string> = { HOME: '/home/ada', EMPTY: '' }) {
  const missing: string[] = [];
  const file = (path: string) => `<${path}>`;
  return {
    text: expandPlaceholders(text, {
      variable: (name) => variables[name],
      file,
      missing: (cause) => missing.push(cause),
    }),
    missing,
  };
}

test.each([
  ['${HOME}/${env:HOME}', '/home/ada//home/ada'],
  ['${A:-${HOME}/x}', '/home/ada/x'],
  ['${env:A:-{"a":1}}', '{"a":1}'],
  ['${HOME:-${UNSET}}', '/home/ada'],
  ['[${EMPTY}] [${EMPTY:-d}] [${A:-}]', '[] [d] []'],
  ['${file:${HOME}/key}', '</home/ada/key>'],
  ['$${HOME} pa$$word $HOME', '${HOME} pa$$word $HOME'],
  ['${1} ${f%.txt} ${open', '${1} ${f%.txt} ${open'],
])('%s becomes %s', (text, expanded) => {
  expect(expand(text)).toEqual({ text: expanded, missing: [] });
});

test('defaults nested without end are refused', () => {
  expect(expand(`${'${A:-'.repeat(5000)}x${'}'.repeat(5000)}`).missing).toEqual([
    expect.stringContaining('deeper than 20'),
  ]);
});

test("a variable's value arrives as it is, whatever it holds", () => {
  const pieces = fc.array(fc.constantFrom('$', '{', '}', '${A}', '$&', '\\', 'x', ':-')).map((parts) => parts.join(''));
  fc.assert(
    fc.property(pieces, (value) => {
      expect(expand('<${A}>', { A: value })).toEqual({ text: `<${value}>`, missing: [] });
    }),
    { seed: 1 },
  );
});
