import { visit } from 'jsonc-parser';
import { LIMITS } from './limits.js';
import type { ErrorMessage } from './strings.js';

/** False for a number that would be sent as another: an id of 19 digits, or one beyond a double's range. */
export function isExact(text: string): boolean {
  const number = Number(text);
  if (!Number.isFinite(number)) return false;
  return !/^[+-]?\d+$/.test(text) || Math.abs(number) >= 1e21 || BigInt(text) === BigInt(String(number));
}

/** Strict JSON. It also refuses what `JSON.parse` would change in silence: a repeated key, a rounded integer. */
export function readJson(text: string): { value?: unknown; message?: ErrorMessage } {
  if (text.length > LIMITS.characters) return { message: ['formTooLong', { limit: LIMITS.characters }] };
  const open: Set<string>[] = [];
  let message: ErrorMessage | undefined;
  const refuse = (found: ErrorMessage): never => {
    message = found;
    throw new SyntaxError(found[0]);
  };
  const enter = (): void => {
    if (open.push(new Set()) > LIMITS.jsonDepth) refuse(['formTooDeep', { limit: LIMITS.jsonDepth }]);
  };
  try {
    visit(
      text,
      {
        onObjectBegin: enter,
        onArrayBegin: enter,
        onObjectEnd: () => open.pop(),
        onArrayEnd: () => open.pop(),
        onObjectProperty(key) {
          if (open.at(-1)?.has(key)) refuse(['formDuplicateKey', { key }]);
          open.at(-1)?.add(key);
        },
        onLiteralValue(value, offset, length) {
          if (typeof value === 'number' && !isExact(text.slice(offset, offset + length))) refuse(['formInexact']);
        },
        onError: (_code, _offset, _length, line, column) =>
          refuse(['formSyntax', { line: line + 1, column: column + 1 }]),
      },
      { disallowComments: true },
    );
    return { value: JSON.parse(text) };
  } catch {
    return { message: message ?? ['formSyntax', { line: 1, column: 1 }] };
  }
}

/** Indented, unless that would take it past the limit of length. */
export function writeJson(value: unknown): string {
  const indented = JSON.stringify(value, null, 2) ?? '';
  return indented.length > LIMITS.characters ? JSON.stringify(value) : indented;
}

/** Whether two JSON values are equal, in any order of keys. */
export function sameJson(a: unknown, b: unknown): boolean {
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return a === b;
  const entries = Object.entries(a);
  return (
    Array.isArray(a) === Array.isArray(b) &&
    entries.length === Object.keys(b).length &&
    entries.every(([key, value]) => Object.hasOwn(b, key) && sameJson(value, (b as Record<string, unknown>)[key]))
  );
}
