// Puts one server into the text of an mcp.json, and changes no other character. jsonc-parser's own `modify` lays out
// the lines around an edit afresh, and moves the comment that follows the last property.
import { type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';

type Path = readonly string[];

function errorAt(text: string, offset: number, cause: string): Error {
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  return new Error(`line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}: ${cause}`);
}

/** Undefined when there is nothing but comments. */
function parse(text: string): Node | undefined {
  const errors: ParseError[] = [];
  let root: Node | undefined;
  try {
    // A space in place of a byte order mark keeps the offsets.
    root = parseTree(text.replace(/^\uFEFF/, ' '), errors, { allowTrailingComma: true, allowEmptyContent: true });
  } catch (error) {
    throw error instanceof RangeError ? new Error('it nests too deeply') : error;
  }
  const [first] = errors;
  if (!first) return root;
  throw errorAt(
    text,
    first.offset,
    printParseErrorCode(first.error)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase(),
  );
}

function set(text: string, path: Path, value: unknown): string {
  const newline = /\r\n?|\n/.exec(text)?.[0] ?? '\n';
  const step = /^([ \t]+)"/m.exec(text)?.[1] ?? '\t';
  const layOut = (data: unknown, depth: number): string =>
    JSON.stringify(data, null, step).replaceAll('\n', newline + step.repeat(depth));
  const nest = (keys: Path): unknown => keys.reduceRight((inner, key) => ({ [key]: inner }), value);

  let node = parse(text);
  if (!node) return `${text}${/(^\uFEFF?|[\r\n])$/.test(text) ? '' : newline}${layOut(nest(path), 0)}${newline}`;
  for (const [depth, key] of path.entries()) {
    if (node.type !== 'object') {
      throw errorAt(text, node.offset, `${depth ? `"${path[depth - 1]}"` : 'the file'} must be an object in {braces}`);
    }
    // Of a repeated key, the last counts.
    const child: Node | undefined = node.children?.findLast(({ children }) => children?.[0]?.value === key)
      ?.children?.[1];
    if (child) {
      node = child;
      continue;
    }
    // First in its object, so that the comma is ours, and after any comment on the brace's line.
    const restOfLine = /^[ \t]*(?:\/\/.*)?(?=[\r\n])/.exec(text.slice(node.offset + 1))?.[0];
    const at = node.offset + 1 + (restOfLine?.length ?? 0);
    const property = `${JSON.stringify(key)}: ${layOut(nest(path.slice(depth + 1)), depth + 1)}`;
    const comma = node.children?.length ? ',' : '';
    const after = restOfLine === undefined ? newline + step.repeat(comma ? depth + 1 : depth) : '';
    return `${text.slice(0, at)}${newline}${step.repeat(depth + 1)}${property}${comma}${after}${text.slice(at)}`;
  }
  return text.slice(0, node.offset) + layOut(value, path.length) + text.slice(node.offset + node.length);
}

export interface Launch {
  command: string;
  args: string[];
  env: Record<string, string>;
}

/** Keeps what the user added to the entry. Throws, with the place and the cause, when the text cannot be read. */
export function withServer(text: string, name: string, { command, args, env }: Launch): string {
  // Backwards, because each new property goes first.
  const values: [Path, unknown][] = [
    ...Object.entries(env)
      .map(([key, value]): [Path, unknown] => [['env', key], value])
      .reverse(),
    [['args'], args],
    [['command'], command],
    [['type'], 'stdio'],
  ];
  return values.reduce((edited, [path, value]) => set(edited, ['servers', name, ...path], value), text);
}
