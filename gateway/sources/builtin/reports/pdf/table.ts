import type { Tokens } from 'marked';
import { Refusal } from '../../../../kernel/threads/answer-job.js';
import type { Line, LineSetter } from './lines.js';
import { COLOURS, lineHeightOf, type Sheet } from './sheet.js';
import { spansOf } from './spans.js';

const SIZE = 9;
const PADDING = 5;
const MAX_COLUMNS = 12;
const SHIFTS = { left: 0, center: 0.5, right: 1 };

const sum = (numbers: readonly number[]): number => numbers.reduce((total, number) => total + number, 0);

/** Shares out `room` so that the small wants are met in full, and the large ones get equal parts of the rest. */
function shareOut(wants: readonly number[], room: number): number[] {
  let left = room;
  for (const [index, want] of wants.toSorted((a, b) => a - b).entries()) {
    const cap = left / (wants.length - index);
    if (want > cap) return wants.map((each) => Math.min(each, cap));
    left -= want;
  }
  return [...wants];
}

/** Whole words first, then whole lines, then the full width. */
function columnWidths(columns: readonly { least: number; most: number }[], room: number): number[] {
  const forWords = shareOut(
    columns.map(({ least }) => least),
    room,
  );
  const forLines = shareOut(
    columns.map(({ least, most }) => most - least),
    Math.max(0, room - sum(forWords)),
  );
  const spare = (room - sum(forWords) - sum(forLines)) / columns.length;
  return forWords.map((width, column) => width + (forLines[column] as number) + spare);
}

/** Markdown drops the cells that the header has no column for. */
function refuseSpareCells({ raw, header }: Tokens.Table): void {
  for (const row of raw.split('\n').slice(2)) {
    const cells = row.replace(/\\./g, 'x').trim().replace(/^\|/, '').split('|');
    if (!cells.slice(header.length).join('').trim()) continue;
    const start = JSON.stringify([...row].slice(0, 60).join(''));
    throw new Refusal(`No PDF was made: the row ${start} has more cells than its header. In a cell, write | as \\|.`);
  }
}

/** The header is repeated on each page. A row is parted only when it is taller than half a page. */
export function printTable(table: Tokens.Table, sheet: Sheet, setter: LineSetter, left: number, width: number): void {
  if (table.header.length > MAX_COLUMNS) {
    throw new Refusal(`No PDF was made: a table has ${table.header.length} columns, and ${MAX_COLUMNS} fit a page.`);
  }
  refuseSpareCells(table);
  const cells = [table.header, ...table.rows].map((row, index) =>
    row.map((cell) => spansOf(cell.tokens, { isBold: index === 0 })),
  );
  const wants = table.header.map((_, column) =>
    cells
      .map((row) => setter.measure(row[column] ?? [], SIZE))
      .reduce((a, b) => ({ least: Math.max(a.least, b.least), most: Math.max(a.most, b.most) })),
  );
  const widths = columnWidths(wants, width - 2 * PADDING * wants.length);
  const [header = [], ...rows] = cells.map((row) =>
    row.map((spans, column) => setter.set(spans, SIZE, widths[column] as number)),
  );
  const lineHeight = lineHeightOf(SIZE);
  const linesIn = (row: Line[][]): number => Math.max(...row.map((lines) => lines.length));
  const heightOf = (row: Line[][]): number => linesIn(row) * lineHeight + 2 * PADDING;
  const keptTogether = (row: Line[][] = header): number =>
    heightOf(row) > sheet.pageRoom / 2 ? 3 * lineHeight : heightOf(row);
  const repeatsHeader = heightOf(header) < sheet.pageRoom / 4;

  const makeRoom = (height: number): void => {
    if (sheet.makeRoom(height) && repeatsHeader) printRow(header);
  };
  const printRow = (row: Line[][]): void => {
    if (row === header && repeatsHeader) sheet.fill(left, width, heightOf(row), COLOURS.shade);
    sheet.y += PADDING;
    for (let index = 0; index < linesIn(row); index++) {
      makeRoom(lineHeight);
      let x = left + PADDING;
      for (const [column, room] of widths.entries()) {
        const line = row[column]?.[index];
        if (line) sheet.print(line, x + (room - line.width) * SHIFTS[table.align[column] ?? 'left'], SIZE);
        x += room + 2 * PADDING;
      }
      sheet.y += lineHeight;
    }
    sheet.y += PADDING;
    sheet.fill(left, width, 0.6, COLOURS.rule);
  };

  sheet.makeRoom(keptTogether(header) + keptTogether(rows[0]));
  printRow(header);
  for (const row of rows) {
    makeRoom(keptTogether(row));
    printRow(row);
  }
}
