// Hooks get copies, and what they give back is copied. So no hook can change arguments after the user has approved
// them, and a result that a hook keeps is not changed by the gateway.
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { LongNumber, parseJson, stringifyJson } from '../protocol/json.js';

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

/** Gives a number that a hook left in its place the digits that a double cannot hold. */
function restoreDigits(value: unknown, inPlace: unknown): unknown {
  if (inPlace instanceof LongNumber && value === Number(inPlace.text)) return inPlace;
  if (typeof value !== 'object' || value === null || typeof (value as JsonObject).toJSON === 'function') return value;
  const original = (originals.get(value) ?? inPlace) as JsonObject | undefined;
  if (!Array.isArray(value)) return mapValues(value, (item, key) => restoreDigits(item, original?.[key]));
  // In a list of another length, an index does not tell which item it was.
  return value.map((item, at) => restoreDigits(item, original?.length === value.length ? original[at] : undefined));
}

/** A JSON copy of what a hook made of `original`. Throws a `TypeError` that begins with `what` if it is no object. */
export function copyFromHook(value: unknown, original: unknown, what: string): JsonObject {
  const copy = isJsonObject(value) ? parseJson(stringifyJson(restoreDigits(value, original))) : undefined;
  if (!isJsonObject(copy)) throw new TypeError(`${what} must be an object.`);
  return copy;
}
