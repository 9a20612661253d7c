import { isUtf8 } from 'node:buffer';
import { readFileSync, type Stats, statSync } from 'node:fs';
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding-lite.js';
import { ConfigError } from '../findings.js';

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

/** Undefined for a path that cannot be looked at, whatever the cause. */
export function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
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

/** The encodings that the manual accepts with no byte order mark. In UTF-16 the first character has a zero byte. */
function unmarkedEncodingOf(bytes: Buffer): string {
  if (bytes[0] === 0 || bytes[1] === 0) return bytes[0] === 0 ? 'utf-16be' : 'utf-16le';
  return isUtf8(bytes) ? 'utf-8' : 'windows-1252';
}

/** Throws an error whose message continues a sentence that starts with the file's name. */
export function decodeText(bytes: Buffer): DecodedText {
  const encoding = getBOMEncoding(bytes) ?? unmarkedEncodingOf(bytes);
  let marked: string;
  try {
    marked = new TextDecoder(encoding, { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new Error(`starts as ${encoding.toUpperCase()}, but has bytes that are not. Save it as UTF-8`);
  }
  if (marked.includes('\0')) throw new Error('is not text in UTF-8 or UTF-16. Save it as UTF-8');
  const text = marked.replace(/^\uFEFF+/, '');
  const mark = marked.slice(0, marked.length - text.length);
  return {
    text,
    guessed: encoding === 'windows-1252',
    encode(edited) {
      const encoded = Buffer.from(mark + edited, encoding.startsWith('utf-16') ? 'utf16le' : 'utf8');
      return encoding === 'utf-16be' ? encoded.swap16() : encoded;
    },
  };
}

export type TextFile = DecodedText & { bytes: Buffer };

/** Its errors name the file. `content` takes the place of what the file holds. */
export function readTextFile(file: string, content?: Buffer): TextFile {
  try {
    const bytes = content ?? readBytes(file);
    return { bytes, ...decodeText(bytes) };
  } catch (error) {
    throw new ConfigError([`${file} ${(error as Error).message}.`]);
  }
}
