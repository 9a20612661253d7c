import type { Writable } from 'node:stream';

export { LONGEST_LINE_MIB, readLines } from '../../kernel/line-reader.js';

/** Writes JSON as one line. Resolves once it has left, so a slow reader slows the source. */
export function writeLine(output: Writable, json: string): Promise<void> {
  // In JSON a line break can only be white space.
  return new Promise((resolve) => output.write(`${json.trim().replace(/[\r\n]+/g, ' ')}\n`, () => resolve()));
}
