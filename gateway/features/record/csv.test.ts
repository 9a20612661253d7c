import fc from 'fast-check';
import { expect, test } from 'vitest';
import { csvLine } from './csv.js';

const piece = fc.oneof(fc.constantFrom(...'=+-@＝＋－＠,;"\' \t\r\n\0\u200b\u00a0'), fc.string({ maxLength: 3 }));
const cells = fc.array(
  fc.array(piece, { maxLength: 8 }).map((pieces) => pieces.join('')),
  { minLength: 1, maxLength: 4 },
);
const RUNS = { seed: 8, numRuns: 1000 };

/** As a spreadsheet reads a file: quotes count only at the start of a cell, and what follows them is kept. */
function readCells(file: string, separator: string): string[] {
  const cell = new RegExp(`(?:"((?:[^"]|"")*)"?)?([^${separator}\\r\\n]*)(?:${separator}|\\r\\n?|\\n)`, 'gy');
  return [...file.matchAll(cell)].map(([, quoted = '', rest]) => quoted.replaceAll('""', '"') + rest);
}

test.each([',', ';', '\t'])('no cell is a formula in a spreadsheet that splits at %j', (separator) => {
  fc.assert(
    fc.property(cells, (values) => {
      for (const cell of readCells(csvLine(values), separator)) expect(cell).not.toMatch(/^[\s\p{C}]*[=+\-@＝＋－＠]/u);
    }),
    RUNS,
  );
});

test('every cell keeps its column and its text, but for apostrophes', () => {
  const bare = (texts: string[]) => texts.map((text) => text.replaceAll("'", ''));
  fc.assert(
    fc.property(cells, (values) => void expect(bare(readCells(csvLine(values), ','))).toEqual(bare(values))),
    RUNS,
  );
});

test('ordinary cells are left as they are', () => {
  expect(csvLine(['a-b@c', 12, undefined, '{"a":-1}', '=1+1'])).toBe(`a-b@c,12,,"{""a"":-1}",'=1+1\r\n`);
});
