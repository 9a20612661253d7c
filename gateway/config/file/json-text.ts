import { createRequire } from 'node:module';
import { isDeepStrictEqual } from 'node:util';
import type { Node, ParseError } from 'jsonc-parser';
import type { Path } from '../value-at.js';
import { DEEPEST_NESTING, errorAt, type ParsedText, TOO_DEEP } from './parsed-text.js';

/** Loaded on first use: plain JSON with no fault never needs it, and `serve` then starts sooner. */
const jsonc = (): typeof import('jsonc-parser') => createRequire(import.meta.url)('jsonc-parser');

const BACKSLASH = 'This text holds a backslash that JSON does not allow. In a Windows path, write \\\\ or / for each.';

const SYNTAX_FAULTS: Record<string, string> = {
  InvalidSymbol: 'This is not JSON. Keys and text need "double quotes"; true, false and null are lower case.',
  InvalidNumberFormat: 'This is not a number.',
  PropertyNameExpected: 'A key in "double quotes" is missing here.',
  ValueExpected: 'A value is missing here.',
  ColonExpected: 'A colon is missing before this.',
  CommaExpected: 'A comma is missing before this.',
  CloseBraceExpected: 'A closing } is missing.',
  CloseBracketExpected: 'A closing ] is missing.',
  EndOfFileExpected: 'The config has ended, but the file goes on. Check that the braces pair up.',
  UnexpectedEndOfComment: 'This comment has no closing */.',
  UnexpectedEndOfString: 'This text has no closing quote on its line.',
  UnexpectedEndOfNumber: 'This number is cut short.',
  InvalidUnicode: BACKSLASH,
  InvalidEscapeCharacter: BACKSLASH,
  InvalidCharacter: 'This text holds a tab or another control character. Write a tab as \\t.',
};

/** Strings and comments, which stay, or a space that is not JSON's, as pasting from a web page leaves. */
const UNUSUAL_SPACE =
  /"[^"\\\r\n]*(?:\\.[^"\\\r\n]*)*"?|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|([\u00a0\u2000-\u200b\u202f\u3000\ufeff])/g;

/** Replaces unusual spaces with plain ones, and keeps every offset. */
export function withPlainSpaces(text: string): string {
  return /[\u00a0\u2000-\u200b\u202f\u3000\ufeff]/.test(text)
    ? text.replace(UNUSUAL_SPACE, (match, space) => (space ? ' ' : match))
    : text;
}

function describeFault({ error, offset }: ParseError, text: string): string {
  const character = text[offset] ?? '';
  if (/[“”„‘’]/.test(character)) return `${character} is a curly quote. JSON needs straight "double quotes".`;
  if (character === '#') return 'A comment starts with // here, not with #.';
  return SYNTAX_FAULTS[jsonc().printParseErrorCode(error)] ?? 'This is not JSON.';
}

/** The tree of JSON with comments and trailing commas; undefined when there is nothing but comments. */
export function parseJsonTree(file: string, text: string): Node | undefined {
  const errors: ParseError[] = [];
  let root: Node | undefined;
  try {
    root = jsonc().parseTree(withPlainSpaces(text), errors, { allowTrailingComma: true, allowEmptyContent: true });
  } catch (error) {
    throw error instanceof RangeError ? errorAt(file, text, 0, TOO_DEEP) : error;
  }
  // Later errors mostly follow from the first.
  const [first] = errors;
  if (first) throw errorAt(file, text, first.offset, describeFault(first, text));
  return root;
}

/** A list's item, or the value of an object's last property of that name, which is the one that counts. */
export function childOf(node: Node | undefined, step: string | number): Node | undefined {
  if (node?.type === 'array') return node.children?.[Number(step)];
  return node?.children?.findLast(({ children }) => children?.[0]?.value === step)?.children?.[1];
}

function parseWithOffsets(file: string, text: string): ParsedText {
  const root = parseJsonTree(file, text);
  const repeated: Path[] = [];
  const currentPath: (string | number)[] = [];

  function readBelow(step: string | number, node: Node): unknown {
    if (currentPath.push(step) > DEEPEST_NESTING) throw errorAt(file, text, node.offset, TOO_DEEP);
    const value = read(node);
    currentPath.pop();
    return value;
  }

  function read({ type, value, children = [] }: Node): unknown {
    if (type === 'array') return children.map((child, index) => readBelow(index, child));
    if (type !== 'object') return value;
    const entries = new Map<string, unknown>();
    for (const property of children) {
      const [{ value: key }, node] = property.children as [Node, Node];
      const entry = readBelow(key, node);
      if (entries.has(key) && !isDeepStrictEqual(entries.get(key), entry)) repeated.push([...currentPath, key]);
      entries.set(key, entry);
    }
    return Object.fromEntries(entries);
  }

  function nearestNode(path: Path): Node | undefined {
    return path.length === 0 ? root : (path.reduce(childOf, root) ?? nearestNode(path.slice(0, -1)));
  }

  return {
    value: root ? read(root) : {},
    repeated,
    offsetOf(path, inKey) {
      const node = nearestNode(path);
      return (inKey && node?.parent?.type === 'property' ? node.parent : node)?.offset ?? 0;
    },
    numberText(path) {
      const node = nearestNode(path);
      return node?.type === 'number' ? text.slice(node.offset, node.offset + node.length) : undefined;
    },
  };
}

/** Whether a text is what `JSON.stringify` gives, but for white space: no repeated key, odd number or deep nesting. */
function isPlainJson(text: string): boolean {
  try {
    const canonical = JSON.stringify(JSON.parse(text));
    const tight = text.replace(/("[^"\\]*(?:\\.[^"\\]*)*")|\s+/g, '$1');
    return tight.split(/[[{]/).length <= DEEPEST_NESTING && canonical === tight;
  } catch {
    return false;
  }
}

export function parseJsonText(file: string, text: string): ParsedText {
  if (!isPlainJson(text)) return parseWithOffsets(file, text);
  let withOffsets: ParsedText | undefined;
  return {
    value: JSON.parse(text),
    repeated: [],
    offsetOf(path, inKey) {
      withOffsets ??= parseWithOffsets(file, text);
      return withOffsets.offsetOf(path, inKey);
    },
  };
}
