import type { JsonObject } from './json.js';

/** Deeper levels get no more indentation, so that the text grows no faster than the value. */
const DEEPEST_INDENT = 20;

/** Text that is ready to go out, as opposed to a value that is still to be written. */
class Written {
  constructor(readonly text: string) {}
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

function membersOf(value: object, colon: string): [label: string, value: unknown][] {
  if (Array.isArray(value)) return value.map((item) => ['', item]);
  return Object.keys(value)
    .filter((key) => (value as JsonObject)[key] !== undefined)
    .sort()
    .map((key) => [JSON.stringify(key) + colon, inOrder(key, (value as JsonObject)[key])]);
}

/**
 * A definition as JSON that is the same whatever the order of its keys. With an `indent`, each member has a line.
 * It keeps its own stack, so no nesting is too deep.
 */
export function canonicalJson(root: unknown, indent = ''): string {
  const lineAt = (depth: number): string => indent && `\n${indent.repeat(Math.min(depth, DEEPEST_INDENT))}`;
  const pending: [value: unknown, depth: number][] = [[root, 0]];
  let text = '';
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [value, depth] = next;
    if (value instanceof Written) text += value.text;
    else if (typeof value !== 'object' || value === null) text += JSON.stringify(value) ?? 'null';
    else if (isScalar(value)) text += String(value);
    else {
      const members = membersOf(value, indent ? ': ' : ':');
      const [opening, closing] = Array.isArray(value) ? '[]' : '{}';
      text += opening;
      pending.push([new Written((members.length > 0 ? lineAt(depth) : '') + closing), 0]);
      for (let at = members.length - 1; at >= 0; at--) {
        const [label, member] = members[at] as [string, unknown];
        pending.push([member, depth + 1], [new Written((at > 0 ? ',' : '') + lineAt(depth + 1) + label), 0]);
      }
    }
  }
  return text;
}
