import fc from 'fast-check';
import { expect, test } from 'vitest';
import { holds } from '../../core/test-support/holds.js';
import { compareJson, compareWords } from '../../elements/components/tool-change/differences.js';
import { countInvisible, reveal } from '../../elements/components/tool-change/invisible.js';

const without = (kind, runs) => runs.flatMap((run) => (run.kind === kind ? [] : run.value));

test('a difference of words leaves out nothing of either text', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'bc', ' ', ' ', '\n', '.', '\u200b', '😀'), maxLength: 30 });
  holds(
    fc.property(text, text, (before, after) => {
      const runs = compareWords(before, after);
      expect([without('added', runs).join(''), without('removed', runs).join('')]).toEqual([before, after]);
    }),
  );
});

test('texts with too little in common are shown whole', () => {
  const [before, after] = ['a ', 'b,'].map((word) => word.repeat(50_000));
  expect(compareWords(before, after)).toEqual([
    { kind: 'removed', value: before },
    { kind: 'added', value: after },
  ]);
});

test('only the lines of a schema that changed are marked, whatever the order of its keys', () => {
  expect(without('same', compareJson({ a: 1, b: 2 }, { c: 3, b: 2, a: 1 }))).toEqual(['  "c": 3']);
});

test.each([
  '\u200b',
  '\u202e',
  '\u00a0',
  '\u3164',
  '\u2800',
  '\u001b',
  '\ufe01',
  '\ud800',
  '\u{e0041}',
  '\n'.repeat(40),
])('%j is never left unseen, however often it comes', (hidden) => {
  expect(countInvisible(`a${hidden}b`)).toBe(hidden.length);
  expect(reveal(`a${hidden}`.repeat(1000))).toMatch(/^(a⟦[^⟧]+⟧){1000}$/);
});

test('line ends, tabs, accents and an emoji are not taken for invisible', () => {
  expect(countInvisible('Café\r\n\tمرحبا 你好 ⚠️\n')).toBe(0);
});
