/**
 * A spreadsheet reads a cell that starts with one of these as a formula, also after blanks and in their wide forms.
 * Where the semicolon is the separator, it starts a new cell inside what were our quotes, and so does a line break.
 */
const FORMULA_START = /(?<=^|[;\t\r\n])(?=[\s\p{C}"]*[=+\-@＝＋－＠])/gu;

function cellOf(value: string | number | undefined): string {
  if (typeof value !== 'string') return String(value ?? '');
  const text = value.replace(FORMULA_START, "'");
  return /[",;\s]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** One line of RFC 4180, in which no text is a formula. */
export function csvLine(values: readonly (string | number | undefined)[]): string {
  return `${values.map(cellOf).join(',')}\r\n`;
}
