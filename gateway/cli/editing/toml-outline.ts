// Where each table, key and value is in a TOML text. smol-toml, which reads the data, keeps no positions.
import { createRequire } from 'node:module';
import type { AST } from 'toml-eslint-parser';
import { errorAt } from '../../config/file/parsed-text.js';
import { withPlainTomlSpaces } from '../../config/file/toml-text.js';
import type { Path } from '../../config/value-at.js';

/** Loaded on first use, so that editing a JSON file does not pay for it. */
const parser = (): typeof import('toml-eslint-parser') => createRequire(import.meta.url)('toml-eslint-parser');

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

export const endOfLine = (text: string, offset: number): number => offset + text.slice(offset).search(/[\r\n]|$/);

function parseSyntax(file: string, text: string): AST.TOMLProgram {
  try {
    return parser().parseTOML(text, { tomlVersion: '1.1' });
  } catch (error) {
    // smol-toml has accepted the text by now, but it lets through a date such as February 30.
    if (error instanceof parser().ParseError)
      throw errorAt(file, text, error.index, `This is not TOML: ${error.message}.`);
    throw error;
  }
}

export function outlineToml(file: string, written: string): TomlSection[] {
  const text = withPlainTomlSpaces(written);
  const { body, tokens } = parseSyntax(file, text);
  const tokenAfter = new Map(tokens.map(({ range }, index) => [range[1], tokens[index + 1]]));

  function toItem(node: AST.TOMLKeyValue | AST.TOMLContentNode, above: Path, parent?: TomlItem): TomlItem {
    const isPair = node.type === 'TOMLKeyValue';
    const path = isPair ? [...above, ...parser().getStaticTOMLValue(node.key)] : above;
    const value = isPair ? node.value : node;
    const item: TomlItem = { path, start: node.range[0], valueStart: value.range[0], end: value.range[1], parent };
    const next = tokenAfter.get(item.end);
    if (next?.value === ',') item.comma = next.range[0];
    if (value.type === 'TOMLArray') item.children = value.elements.map((each, at) => toItem(each, [...path, at], item));
    if (value.type === 'TOMLInlineTable') item.children = value.body.map((pair) => toItem(pair, path, item));
    return item;
  }

  const top: TomlSection = { path: [], keyStart: 0, keyEnd: 0, start: 0, end: 0, items: [] };
  const sections = [top];
  for (const node of body[0].body) {
    const end = endOfLine(text, node.range[1]);
    if (node.type === 'TOMLTable') {
      const [keyStart, keyEnd] = node.key.range;
      const start = text.lastIndexOf('\n', keyStart) + 1;
      const items = node.body.map((pair) => toItem(pair, node.resolvedKey));
      sections.push({ path: node.resolvedKey, keyStart, keyEnd, start, end, items });
    } else {
      top.items.push(toItem(node, []));
      top.end = end;
    }
  }
  return sections;
}
