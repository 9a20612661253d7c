// Hooks get copies, and what they give back is copied. So no hook can change arguments after the user has approved
// them, and a result that a hook keeps is not changed by the gateway.
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { LongNumber, parseJson, stringifyJson } from '../protocol/json.js';

/** A hook sees plain numbers. One that it leaves in its place gets back the digits that a double cannot hold. */
function restoreDigits(value: unknown, original: unknown): unknown {
  if (original instanceof LongNumber) return value === Number(original.text) ? original : value;
  if (Array.isArray(value) && Array.isArray(original))
    return value.map((item, at) => restoreDigits(item, original[at]));
  if (!isJsonObject(value) || !isJsonObject(original) || typeof value.toJSON === 'function') return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, restoreDigits(item, original[key])]));
}

/** A JSON copy of what a hook made of `original`. Throws a `TypeError` that begins with `what` if it is no object. */
export function copyFromHook(value: unknown, original: unknown, what: string): JsonObject {
  const copy = isJsonObject(value) ? parseJson(stringifyJson(restoreDigits(value, original))) : undefined;
  if (!isJsonObject(copy)) throw new TypeError(`${what} must be an object.`);
  return copy;
}
