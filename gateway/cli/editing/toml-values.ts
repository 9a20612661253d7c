// Values as TOML text. smol-toml's `stringify` writes whole files only, and never a table in braces.
import { isJsonObject } from '../../../core/json.js';
import { type Path, valueAt } from '../../config/value-at.js';

/** Stands for a table's own key in its text, as in `[_]` and `[_.env]`. No value can start in that way. */
export const OWN_KEY = '_';

export const isTableText = (text: string): boolean => /^\s*\[\[?\s*_/.test(text);

export const isTable = (value: unknown): value is Record<string, unknown> =>
  isJsonObject(value) && !(value instanceof Date);

const quoted = (text: string): string => JSON.stringify(text).replaceAll('\x7f', '\\u007f');

/** A position in a list is no part of a key. */
export function formatKey(path: Path): string {
  return path
    .filter((step) => typeof step === 'string')
    .map((key) => (/^[\w-]+$/.test(key) ? key : quoted(key)))
    .join('.');
}

function formatPairs(table: Record<string, unknown>): string[] {
  return Object.entries(table)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${formatKey([key])} = ${formatInline(value)}`);
}

export function formatInline(value: unknown): string {
  if (value === null || value === undefined) throw new Error('TOML has no null.');
  if (typeof value === 'string') return quoted(value);
  if (value instanceof Date) return value.toISOString();
  if (Array.isArray(value)) return `[${value.map(formatInline).join(', ')}]`;
  if (isTable(value)) return `{ ${formatPairs(value).join(', ')} }`.replace(/^\{ +\}$/, '{}');
  return String(value).replace('Infinity', 'inf').replace('NaN', 'nan');
}

export function formatToml(value: unknown): string {
  return isTable(value) ? [`[${OWN_KEY}]`, ...formatPairs(value)].join('\n') : formatInline(value);
}

/** A copy with one value replaced, or taken out when it is undefined. */
export function withValue(data: unknown, [step, ...rest]: Path, value: unknown): unknown {
  if (step === undefined) return value;
  const below = withValue(valueAt(data, [step]), rest, value);
  if (Array.isArray(data)) return data.toSpliced(Number(step), 1, ...(below === undefined ? [] : [below]));
  const entries = Object.entries({ ...(isTable(data) && data), [step]: below });
  return Object.fromEntries(entries.filter(([, each]) => each !== undefined));
}
