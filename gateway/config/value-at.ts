// Looking into parsed data that nobody has checked.
import { isJsonObject, type JsonObject } from '../../core/json.js';

/** A number is a position in a list. */
export type Path = readonly (string | number)[];

export function startsWith(path: Path, start: Path): boolean {
  return start.every((step, index) => path[index] === step);
}

/** For a key that a user chose, which may be `constructor` or the like. */
export function ownValue<T>(record: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}

export function valueAt(root: unknown, path: Path): unknown {
  return path.reduce((value, step) => {
    const hasSteps = typeof step === 'number' ? Array.isArray(value) : isJsonObject(value);
    return hasSteps && Object.hasOwn(value as object, step) ? (value as JsonObject)[step] : undefined;
  }, root);
}

export function objectAt(root: unknown, path: Path): JsonObject {
  const value = valueAt(root, path);
  return isJsonObject(value) ? value : {};
}

export function entriesAt(root: unknown, ...path: Path): [string, unknown][] {
  return Object.entries(objectAt(root, path));
}

/** The entries whose values are objects. */
export function objectsAt(root: unknown, ...path: Path): [string, JsonObject][] {
  return entriesAt(root, ...path).filter((entry): entry is [string, JsonObject] => isJsonObject(entry[1]));
}

/** The strings in a list. One that stands alone counts as a list of one. */
export function listAt(root: unknown, path: Path): string[] {
  return [valueAt(root, path)].flat().filter((item) => typeof item === 'string');
}

/** A copy with each string in it changed. */
export function mapStrings(value: unknown, change: (text: string, path: Path) => string, path: Path = []): unknown {
  if (typeof value === 'string') return change(value, path);
  if (Array.isArray(value)) return value.map((item, index) => mapStrings(item, change, [...path, index]));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(entriesAt(value).map(([key, item]) => [key, mapStrings(item, change, [...path, key])]));
}
