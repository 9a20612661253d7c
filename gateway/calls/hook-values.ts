// Hooks get copies, and what they give back is copied. So no hook can change arguments after the user has approved
// them, and a result that a hook keeps is not changed by the gateway.
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { LongNumber, parseJson, stringifyJson } from '../protocol/json.js';

type NumberIndex = Map<number, number | LongNumber | null>;

/** The object or list that each copy was made from, so that it keeps its digits wherever a hook moves it. */
const originals = new WeakMap<object, unknown>();

/** A copy in which long numbers are plain ones. */
export function copyForHook<Value>(value: Value): Value {
  if (value instanceof LongNumber) return Number(value.text) as Value;
  if (typeof value !== 'object' || value === null) return value;
  const copy = Array.isArray(value) ? value.map(copyForHook) : mapValues(value, copyForHook);
  originals.set(copy, value);
  return copy as Value;
}

function mapValues(object: object, map: (value: unknown, key: string) => unknown): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(value, key)]));
}

/** The numbers in `value`, by the double that a hook sees. Null where different numbers have the same one. */
function indexNumbers(value: unknown, index: NumberIndex = new Map()): NumberIndex {
  if (typeof value === 'number' || value instanceof LongNumber) {
    const double = Number(String(value));
    // A database pads its decimals with zeros, which a double loses nothing by dropping.
    const exact = String(value).replace(/(?:(\.\d*[1-9])|\.)0*$/, '$1') === String(double) ? double : value;
    index.set(double, !index.has(double) || String(index.get(double)) === String(exact) ? exact : null);
  } else if (typeof value === 'object' && value !== null) {
    for (const item of Object.values(value)) indexNumbers(item, index);
  }
  return index;
}

/** Gives each number back the digits that a double cannot hold: by its place, or if a hook moved it, by its value. */
function restoreDigits(whole: JsonObject, wholeOriginal: unknown): unknown {
  let index: NumberIndex | undefined;

  function restoreNumber(value: number, inPlace: unknown): unknown {
    if (value === (inPlace instanceof LongNumber ? Number(inPlace.text) : inPlace)) return inPlace;
    index ??= indexNumbers(wholeOriginal);
    const exact = index.get(value);
    if (exact !== null) return exact ?? value;
    throw new TypeError('A hook moved one of several numbers that differ only in digits which JavaScript cannot hold.');
  }

  function restore(value: unknown, inPlace: unknown): unknown {
    if (typeof value === 'number') return restoreNumber(value, inPlace);
    if (typeof value !== 'object' || value === null || typeof (value as JsonObject).toJSON === 'function') return value;
    const original = (originals.get(value) ?? inPlace) as JsonObject | undefined;
    if (!Array.isArray(value)) return mapValues(value, (item, key) => restore(item, original?.[key]));
    // In a list of another length, an index does not tell which item it was.
    return value.map((item, at) => restore(item, original?.length === value.length ? original[at] : undefined));
  }

  return restore(whole, wholeOriginal);
}

/** A JSON copy of what a hook made of `original`. Throws a `TypeError` that begins with `what` if it is no object. */
export function copyFromHook(value: unknown, original: unknown, what: string): JsonObject {
  const copy = isJsonObject(value) ? parseJson(stringifyJson(restoreDigits(value, original))) : undefined;
  if (!isJsonObject(copy)) throw new TypeError(`${what} must be an object.`);
  return copy;
}
