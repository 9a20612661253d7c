import { parse, TomlError } from 'smol-toml';
import { ConfigError } from '../findings.js';
import type { Path } from '../value-at.js';
import { DEEPEST_NESTING, type ParsedText } from './parsed-text.js';

const KEY_PART = String.raw`(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')`;
const KEY = String.raw`${KEY_PART}(?:[ \t]*\.[ \t]*${KEY_PART})*`;
const HEADER_OR_KEY = new RegExp(String.raw`^([ \t]*)(?:\[\[?[ \t]*(${KEY})[ \t]*\]|(${KEY})[ \t]*=[ \t]*)`, 'gm');

/** Strings and comments, which stay, or a no-break space, as pasting from a web page leaves. */
const UNUSUAL_SPACE =
  /"""(?:\\[\s\S]|[^\\])*?(?:"{3,5}|\\?$)|'{3}[\s\S]*?(?:'{3,5}|$)|"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'[^'\n]*'?|#.*|(\u00a0)/g;

function splitKey(key: string): string[] {
  return (key.match(new RegExp(KEY_PART, 'g')) ?? []).map((part) => part.replace(/^(["'])(.*)\1$/, '$2'));
}

/** The parser keeps no positions, so this finds the header or key that shares the most of `path`. */
function findOffset(text: string, path: Path, inKey = false): number {
  let table: string[] = [];
  let best = { shared: 0, offset: 0 };
  for (const match of text.matchAll(HEADER_OR_KEY)) {
    const [whole, indent = '', header, key = ''] = match;
    if (header) table = splitKey(header);
    const found = [...table, ...splitKey(key)];
    const differs = found.findIndex((part, index) => part !== path[index]);
    const shared = differs < 0 ? found.length : differs;
    const atValue = !header && !inKey && differs < 0;
    if (shared > best.shared) best = { shared, offset: match.index + (atValue ? whole.length : indent.length) };
  }
  return best.offset;
}

/** Replaces unusual spaces with plain ones, and keeps every offset. */
export function withPlainTomlSpaces(text: string): string {
  return text.replace(/\r(?!\n)/g, '\n').replace(UNUSUAL_SPACE, (match, space) => (space ? ' ' : match));
}

export function parseTomlText(file: string, text: string): ParsedText {
  try {
    const value = parse(withPlainTomlSpaces(text), { integersAsBigInt: 'asNeeded', maxDepth: DEEPEST_NESTING });
    return { value, repeated: [], offsetOf: (path, inKey) => findOffset(text, path, inKey) };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the message quotes the file, secrets and all.
    const cause = error.message.split('\n')[0]?.replace('Invalid TOML document: ', '');
    throw new ConfigError([`${file}:${error.line}:${error.column}  This is not TOML: ${cause}.`]);
  }
}
