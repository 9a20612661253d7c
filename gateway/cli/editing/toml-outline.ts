// Where each table, key and value is in a TOML text. smol-toml keeps no positions. It has accepted the text by now,
// so nothing here looks for faults.
import { parse } from 'smol-toml';
import { KEY, KEY_PART, withPlainTomlSpaces } from '../../config/file/toml-text.js';
import type { Path } from '../../config/value-at.js';

/** A key with its value, or an item of a list. */
export interface TomlItem {
  /** From the top of the file. */
  path: Path;
  start: number;
  valueStart: number;
  end: number;
  /** The comma after it, inside brackets or braces. */
  comma?: number;
  /** What its brackets or braces hold. */
  children?: TomlItem[];
  parent?: TomlItem;
}

/** A header with the keys below it. The first section has the keys above every header, and an empty path. */
export interface TomlSection {
  path: Path;
  /** Where the header's key is. */
  keyStart: number;
  keyEnd: number;
  /** From the start of the header's line to the end of the last key's line, without the line break. */
  start: number;
  end: number;
  items: TomlItem[];
}

const GAP = /(?:\s|#[^\n]*)*/y;
const REST_OF_LINE = /[^\r\n]*/y;
const DOTTED_KEY = new RegExp(KEY, 'y');
const SCALAR =
  /"""(?:\\[\s\S]|[^\\])*?"{3,5}|'''[\s\S]*?'{3,5}|"(?:[^"\\]|\\.)*"|'[^']*'|[^\s,\]}#]+(?: \d\d:[^\s,\]}#]+)?/y;

export function outlineToml(written: string): TomlSection[] {
  const text = withPlainTomlSpaces(written);
  let at = 0;
  const take = (pattern: RegExp): string => {
    pattern.lastIndex = at;
    const found = pattern.exec(text)?.[0];
    if (found === undefined) throw new Error('it is written in a way that Toolbay cannot follow');
    at += found.length;
    return found;
  };
  const readKey = (): string[] =>
    (take(DOTTED_KEY).match(new RegExp(KEY_PART, 'g')) ?? []).map((part) =>
      /^["']/.test(part) ? String(parse(`key = ${part}`).key) : part,
    );

  function readValue(path: Path, start: number, parent?: TomlItem): TomlItem {
    const item: TomlItem = { path, start, valueStart: at, end: at, parent };
    const close = { '[': ']', '{': '}' }[text[at] ?? ''];
    if (close) {
      item.children = [];
      at++;
      for (take(GAP); text[at] !== close; take(GAP)) {
        const child = close === '}' ? readPair(path, item) : readValue([...path, item.children.length], at, item);
        item.children.push(child);
        take(GAP);
        if (text[at] === ',') child.comma = at++;
      }
      at++;
    } else take(SCALAR);
    item.end = at;
    return item;
  }

  function readPair(above: Path, parent?: TomlItem): TomlItem {
    const start = at;
    const key = readKey();
    take(/\s*=\s*/y);
    return readValue([...above, ...key], start, parent);
  }

  /** The last position in each list of `[[tables]]`, which is the one that later headers mean. */
  const positions = new Map<string, number>();
  function readHeader(): TomlSection {
    const start = text.lastIndexOf('\n', at) + 1;
    const isListed = take(/\[\[?\s*/y).startsWith('[[');
    const keyStart = at;
    const path: (string | number)[] = [];
    const keys = readKey();
    for (const [index, key] of keys.entries()) {
      path.push(key);
      const list = JSON.stringify(path);
      if (isListed && index === keys.length - 1) positions.set(list, (positions.get(list) ?? -1) + 1);
      if (positions.has(list)) path.push(positions.get(list) as number);
    }
    return { path, keyStart, keyEnd: at, start, end: at, items: [] };
  }

  let section: TomlSection = { path: [], keyStart: 0, keyEnd: 0, start: 0, end: 0, items: [] };
  const sections = [section];
  for (take(GAP); at < text.length; take(GAP)) {
    if (text[at] === '[') {
      section = readHeader();
      sections.push(section);
    } else section.items.push(readPair(section.path));
    take(REST_OF_LINE);
    section.end = at;
  }
  return sections;
}
