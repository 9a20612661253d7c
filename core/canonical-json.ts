import type { JsonObject } from './json.js';

/** Deeper levels get no more indentation, so that the text grows no faster than the value. */
const DEEPEST_INDENT = 20;

/** An object or an array whose members are being written. */
interface Open {
  readonly value: JsonObject;
  /** Undefined for an array. */
  readonly keys: readonly string[] | undefined;
  readonly size: number;
  written: number;
}

/** A number too long for a double is an object whose `toString` gives its digits. */
function isScalar(value: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(value);
  return !Array.isArray(value) && prototype !== null && Object.getPrototypeOf(prototype) !== null;
}

/** Schema generators write `required` in the order of the keys, so that order means as little as theirs. */
function inOrder(key: string, value: unknown): unknown {
  const isNameList = key === 'required' && Array.isArray(value) && value.every((name) => typeof name === 'string');
  return isNameList ? [...value].sort() : value;
}

function open(value: JsonObject): Open {
  if (Array.isArray(value)) return { value, keys: undefined, size: value.length, written: 0 };
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  return { value, keys: keys.sort(), size: keys.length, written: 0 };
}

/**
 * A definition as JSON that is the same whatever the order of its keys. With an `indent`, each member has a line.
 * It keeps its own stack, so no nesting is too deep.
 */
export function canonicalJson(root: unknown, indent = ''): string {
  const lineAt = (depth: number): string => indent && `\n${indent.repeat(Math.min(depth, DEEPEST_INDENT))}`;
  const stack: Open[] = [];
  let text = '';
  function begin(value: unknown): void {
    if (typeof value !== 'object' || value === null) text += JSON.stringify(value) ?? 'null';
    else if (isScalar(value)) text += String(value);
    else {
      text += Array.isArray(value) ? '[' : '{';
      stack.push(open(value as JsonObject));
    }
  }
  begin(root);
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const { value, keys, size } = top;
    const at = top.written++;
    if (at === size) {
      stack.pop();
      text += (size > 0 ? lineAt(stack.length) : '') + (keys ? '}' : ']');
      continue;
    }
    const key = keys?.[at];
    text += (at > 0 ? ',' : '') + lineAt(stack.length);
    if (key !== undefined) text += JSON.stringify(key) + (indent ? ': ' : ':');
    begin(key === undefined ? value[at] : inOrder(key, value[key]));
  }
  return text;
}
