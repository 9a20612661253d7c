export const collapseSpaces = (text: string): string => text.replace(/\s+/g, ' ').trim();

/** Moves a cut back by one where it would split a surrogate pair. */
function wholeEnd(text: string, end: number): number {
  return /[\ud800-\udbff]/.test(text[end - 1] ?? '') ? end - 1 : end;
}

export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, wholeEnd(text, length - 1))}…` : text;
}

/** Quoted, so that a page's text cannot pass for part of a description. */
export const quote = (text: string, length = 200): string => JSON.stringify(clip(text, length));

export interface Paging {
  offset?: number;
  maxChars?: number;
}

/** One part of a long text, which says how to get the next. */
export function pageOf(text: string, { offset = 0, maxChars = 10_000 }: Paging): string {
  if (offset > 0 && offset >= text.length) {
    throw new Error(`offset ${offset} is past the end: there are ${text.length} characters.`);
  }
  if (text.length <= offset + maxChars) return text.slice(offset);
  const lineEnd = text.lastIndexOf('\n', offset + maxChars - 1) + 1;
  const end = lineEnd > offset + maxChars / 2 ? lineEnd : wholeEnd(text, offset + maxChars);
  return `${text.slice(offset, end).trimEnd()}\n[Cut at ${end} of ${text.length} characters. Pass offset ${end} for more.]`;
}

/** The first lines of a list, and how many were left out. */
export function firstLines(lines: readonly string[], maxChars: number): string[] {
  const kept: string[] = [];
  let room = maxChars;
  for (const line of lines) {
    const short = clip(line, Math.min(400, maxChars));
    room -= short.length + 1;
    if (room < 0 && kept.length > 0) return [...kept, `[Cut: ${lines.length - kept.length} more lines.]`];
    kept.push(short);
  }
  return kept;
}
