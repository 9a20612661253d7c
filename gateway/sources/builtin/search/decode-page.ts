import { isUtf8 } from 'node:buffer';
import { Refusal } from '../../../kernel/threads/answer-job.js';

/** Browsers look at 1,024 bytes first, but start again for a declaration that comes later. */
const DECLARATION_BYTES = 16_384;
const MARKS = { efbbbf: 'utf-8', fffe: 'utf-16le', feff: 'utf-16be' };

function encodingOf(label: string | undefined): string | undefined {
  try {
    return label && new TextDecoder(label).encoding;
  } catch {
    return undefined;
  }
}

function declaredIn(bytes: Buffer): string | undefined {
  const start = bytes.toString('latin1', 0, DECLARATION_BYTES).replace(/<!--[\s\S]*?(?:-->|$)/g, '');
  const label = /(?:<meta\s[^<>]*?charset|^<\?xml\s[^>]*?encoding)\s*=[\s"']*([\w:.-]+)/i.exec(start)?.[1];
  // A declaration that could be read byte by byte is not in UTF-16, whatever it says.
  return encodingOf(label)?.startsWith('utf-16') ? 'utf-8' : label;
}

/** In HTML's order: a byte order mark, the header, the markup's own declaration, and last a guess. */
export function decodePage(body: Uint8Array, charset: string | undefined, isMarkup: boolean): string {
  const bytes = Buffer.from(body.buffer, body.byteOffset, body.length);
  const marked = Object.entries(MARKS).find(([mark]) => bytes.toString('hex', 0, 3).startsWith(mark))?.[1];
  const labels = [marked, charset, isMarkup ? declaredIn(bytes) : undefined].filter(Boolean);
  const encoding = labels.map(encodingOf).find(Boolean) ?? (isUtf8(bytes) ? 'utf-8' : undefined);
  if (!encoding && labels[0]) throw new Refusal(`Its character set, ${labels[0].slice(0, 40)}, is not supported.`);
  const decoder = new TextDecoder(encoding ?? 'windows-1252');
  // As a stream, because some versions of Node otherwise take windows-1252 for Latin-1, and lose € and curly quotes.
  return decoder.decode(bytes, { stream: true }) + decoder.decode();
}
