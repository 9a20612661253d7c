import type { Tokens } from 'marked';
import { Refusal } from '../../../../kernel/threads/answer-job.js';
import { type Line, type LineWrapper, widthOf } from './lines.js';
import { COLOURS, lineHeightOf, type PageCursor } from './page-cursor.js';
import { spansOf } from './spans.js';

const SIZE = 9;
const PADDING = 5;
const MAX_COLUMNS = 12;
const ALIGNMENT_FACTORS = { left: 0, center: 0.5, right: 1 };

const sum = (numbers: readonly number[]): number => numbers.reduce((total, number) => total + number, 0);

/** Divides `available` so that small widths are given in full, and large ones get equal parts of the rest. */
function distribute(wanted: readonly number[], available: number): number[] {
  let left = available;
  for (const [index, width] of wanted.toSorted((a, b) => a - b).entries()) {
    const cap = left / (wanted.length - index);
    if (width > cap) return wanted.map((each) => Math.min(each, cap));
    left -= width;
  }
  return [...wanted];
}

/** Gives columns space for their longest word first, then for their longest line, then equal parts of the rest. */
function columnWidths(columns: readonly { min: number; max: number }[], available: number): number[] {
  const forWords = distribute(
    columns.map(({ min }) => min),
    available,
  );
  const forLines = distribute(
    columns.map(({ min, max }) => max - min),
    Math.max(0, available - sum(forWords)),
  );
  const spare = (available - sum(forWords) - sum(forLines)) / columns.length;
  return forWords.map((width, column) => width + (forLines[column] as number) + spare);
}

/** Markdown would silently drop the cells that the header has no column for. */
function checkCellCounts({ raw, header }: Tokens.Table): void {
  for (const row of raw.split('\n').slice(2)) {
    const cells = row.replace(/\\./g, 'x').trim().replace(/^\|/, '').split('|');
    if (!cells.slice(header.length).join('').trim()) continue;
    const start = JSON.stringify([...row].slice(0, 60).join(''));
    throw new Refusal(`No PDF was made: the row ${start} has more cells than its header. In a cell, write | as \\|.`);
  }
}

/** The header is repeated on each page. A row is split only when it is taller than half a page. */
export function printTable(
  table: Tokens.Table,
  cursor: PageCursor,
  wrapper: LineWrapper,
  left: number,
  width: number,
): void {
  if (table.header.length > MAX_COLUMNS) {
    throw new Refusal(`No PDF was made: a table has ${table.header.length} columns, and ${MAX_COLUMNS} fit a page.`);
  }
  checkCellCounts(table);
  const cells = [table.header, ...table.rows].map((row, index) =>
    row.map((cell) => spansOf(cell.tokens, { isBold: index === 0 })),
  );
  const wanted = table.header.map((_, column) =>
    cells
      .map((row) => wrapper.measure(row[column] ?? [], SIZE))
      .reduce((a, b) => ({ min: Math.max(a.min, b.min), max: Math.max(a.max, b.max) })),
  );
  const widths = columnWidths(wanted, width - 2 * PADDING * wanted.length);
  const [header = [], ...rows] = cells.map((row) =>
    row.map((spans, column) => wrapper.wrap(spans, SIZE, widths[column] as number)),
  );
  const lineHeight = lineHeightOf(SIZE);
  const linesIn = (row: Line[][]): number => Math.max(...row.map((lines) => lines.length));
  const heightOf = (row: Line[][]): number => linesIn(row) * lineHeight + 2 * PADDING;
  const unbreakableHeight = (row: Line[][] = header): number =>
    heightOf(row) > cursor.contentHeight / 2 ? 3 * lineHeight : heightOf(row);
  const repeatsHeader = heightOf(header) < cursor.contentHeight / 4;

  const ensureSpace = (height: number): void => {
    if (cursor.ensureSpace(height) && repeatsHeader) printRow(header);
  };
  const printRow = (row: Line[][]): void => {
    if (row === header && repeatsHeader) cursor.fill(left, width, heightOf(row), COLOURS.shade);
    cursor.y += PADDING;
    for (let index = 0; index < linesIn(row); index++) {
      ensureSpace(lineHeight);
      let x = left + PADDING;
      for (const [column, columnWidth] of widths.entries()) {
        const line = row[column]?.[index];
        if (line)
          cursor.print(
            line,
            x + (columnWidth - widthOf(line)) * ALIGNMENT_FACTORS[table.align[column] ?? 'left'],
            SIZE,
          );
        x += columnWidth + 2 * PADDING;
      }
      cursor.y += lineHeight;
    }
    cursor.y += PADDING;
    cursor.fill(left, width, 0.6, COLOURS.rule);
  };

  cursor.ensureSpace(unbreakableHeight(header) + unbreakableHeight(rows[0]));
  printRow(header);
  for (const row of rows) {
    ensureSpace(unbreakableHeight(row));
    printRow(row);
  }
}
