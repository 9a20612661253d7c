import type { Readable, Writable } from 'node:stream';

export const LONGEST_LINE_MIB = 256;

/** The lines of a stream that are not blank. Null stands for one that was too long to keep. */
export async function* readLines(
  input: Readable,
  longest = LONGEST_LINE_MIB * 1024 * 1024,
): AsyncGenerator<string | null> {
  let pieces: Buffer[] = [];
  let length = 0;
  const add = (piece: Buffer): void => {
    length += piece.length;
    if (length > longest) pieces = [];
    else pieces.push(piece);
  };
  function* finish(): Generator<string | null> {
    const line = length > longest ? null : Buffer.concat(pieces).toString().trim();
    pieces = [];
    length = 0;
    if (line !== '') yield line;
  }
  for await (const chunk of input as AsyncIterable<Buffer>) {
    let start = 0;
    for (let end = chunk.indexOf('\n'); end >= 0; end = chunk.indexOf('\n', start)) {
      add(chunk.subarray(start, end));
      yield* finish();
      start = end + 1;
    }
    add(chunk.subarray(start));
  }
  yield* finish();
}

/** Writes JSON as one line. Resolves once it has left, so a slow reader slows the source. */
export function writeLine(output: Writable, json: string): Promise<void> {
  // In JSON a line break can only be white space.
  return new Promise((resolve) => output.write(`${json.trim().replace(/[\r\n]+/g, ' ')}\n`, () => resolve()));
}
