import { readFileSync, statSync } from 'node:fs';

/** Claude Code keeps its history in the file that holds its servers. */
const LARGEST_FILE_MIB = 64;

const READ_FAULTS: Record<string, string> = {
  ENOENT: 'does not exist',
  ENOTDIR: 'does not exist',
  EISDIR: 'is a folder, not a file',
  EACCES: 'cannot be read: permission denied',
};

export interface DecodedText {
  text: string;
  /** Whether the bytes were no Unicode and were taken as Windows-1252. */
  guessed: boolean;
  /** Gives edited text the file's own encoding and byte order mark. Guessed text becomes UTF-8. */
  encode(text: string): Buffer;
}

/** Throws an error whose message continues a sentence that starts with the file's name. */
export function readBytes(file: string): Buffer {
  try {
    const stats = statSync(file);
    if (stats.isCharacterDevice()) throw new Error('it is a device');
    if (stats.size > LARGEST_FILE_MIB * 1024 * 1024) throw new Error(`it is larger than ${LARGEST_FILE_MIB} MiB`);
    return readFileSync(file);
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    throw new Error(READ_FAULTS[code] ?? `cannot be read: ${message}`);
  }
}

function findEncoding([first, second]: Buffer): 'utf-8' | 'utf-16le' | 'utf-16be' {
  // With no mark, UTF-16 shows in the zero half of the first character, which is ASCII in any config.
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return 'utf-16be';
  return 'utf-8';
}

export function decodeText(bytes: Buffer): DecodedText {
  const encoding = findEncoding(bytes);
  let marked: string;
  try {
    marked = new TextDecoder(encoding, { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    if (encoding !== 'utf-8') throw new Error('is not whole UTF-16 text. Save it as UTF-8');
    // Without `stream`, some releases of Node take a short cut that decodes Latin-1.
    const text = new TextDecoder('windows-1252').decode(bytes, { stream: true });
    return { text, guessed: true, encode: (edited) => Buffer.from(edited) };
  }
  if (marked.includes('\0')) throw new Error('is not text in UTF-8 or UTF-16. Save it as UTF-8');
  const text = marked.replace(/^\uFEFF+/, '');
  const mark = marked.slice(0, marked.length - text.length);
  return {
    text,
    guessed: false,
    encode(edited) {
      const encoded = Buffer.from(mark + edited, encoding === 'utf-8' ? 'utf8' : 'utf16le');
      return encoding === 'utf-16be' ? encoded.swap16() : encoded;
    },
  };
}
