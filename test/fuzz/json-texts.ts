import fc from 'fast-check';

export const JSON_PIECES = [
  ...['{', '}', '[', ']', ',', ':', '"', '\\', '\\"', '\\u00e9', '\\n', ' ', '\n', '"a"', '{"a":', '"a":1,', '1,'],
  ...['"__proto__"', 'null', 'true', '-', '.', 'e', '1', '0', '12345678901234567890', '1e999', '0.1'],
];
export const COMMENT_PIECES = ['//', '/*', '*/', '\r\n', '\t', '\u00a0', '\ufeff'];

export const jsonTexts = fc
  .tuple(fc.jsonValue({ maxDepth: 3 }), fc.constantFrom(0, 2, '\t'))
  .map(([value, indent]) => JSON.stringify(value, null, indent));

/** The oracle. Undefined for a text that is not JSON. */
export function nativeJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Texts of objects whose keys are these, at any level, so that a reader gets past its first check. */
export function objectTexts(keys: string[], words: unknown[]): fc.Arbitrary<string> {
  const { object } = fc.letrec((tie) => ({
    object: fc.dictionary(fc.constantFrom(...keys), tie('value'), { maxKeys: 5 }),
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(...words, null, true, 0, -1, '', 'constructor'),
      // `String` throws on it.
      fc.constant({ toString: 0 }),
      tie('object'),
      fc.array(tie('value'), { maxLength: 3 }),
    ),
  }));
  return object.map((value) => JSON.stringify(value));
}

export const JSON_RUNS = [
  { unit: '[', closing: ']' },
  { head: '{', unit: '"####":0.12345678901234567890,', tail: '"a":1}' },
  { head: '[0.1,"', unit: '\\\\', tail: '"]' },
];
