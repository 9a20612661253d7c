import * as z from 'zod/mini';
import { isJsonObject } from '../../core/json.js';
import { mustBe } from './findings.js';
import { expecting, type Like, preprocess, type Shape } from './value-shapes.js';

/** A program may pass `undefined` for a key that it means to leave out. */
function withoutUndefined(value: unknown): unknown {
  return isJsonObject(value) ? Object.fromEntries(Object.entries(value).filter(([, v]) => v !== undefined)) : value;
}

/** An object with keys of the user's choice. */
export function mapOf<T extends z.core.$ZodType>(
  item: T,
  key: Shape<string> = z.string(),
): Shape<Record<string, z.output<T>>, Record<string, z.input<T>>> {
  const map = z.record(key, item, expecting('an object in {braces}'));
  return preprocess((value, { issues }) => {
    // zod would drop this key without a word.
    if (isJsonObject(value) && Object.hasOwn(value, '__proto__')) {
      const message = 'is a reserved name. Choose another.';
      issues.push({ code: 'custom', input: value, path: ['__proto__'], message, params: { inKey: true } });
    }
    return withoutUndefined(value);
  }, map) as never;
}

/** An object with the given keys and no others. */
export function object<T extends z.core.$ZodShape>(keys: T): Like<z.ZodMiniObject<T, z.core.$strict>> {
  // For unknown keys the message lists the known ones, in which `parse` looks for a near miss.
  const error: z.core.$ZodErrorMap = ({ code, input }) =>
    code === 'unrecognized_keys' ? Object.keys(keys).join() : mustBe('an object in {braces}', input);
  return preprocess(withoutUndefined, z.strictObject(keys, { error }));
}

// An object's keys. Their descriptions and defaults go into the manual, and into the types that editors show.

function described<T extends z.core.$ZodType>(key: T, description: string): T {
  z.globalRegistry.add(key, { description });
  return key;
}

export function required<T extends z.core.$ZodType>(shape: T, description: string): T {
  return described(z.clone(shape), description);
}

export function optional<T extends z.core.$ZodType>(shape: T, description: string): z.ZodMiniOptional<T> {
  return described(z.optional(shape), description);
}

export function withDefault<T extends z.core.$ZodType>(
  shape: T,
  value: z.core.util.NoUndefined<z.input<T>>,
  description: string,
): z.ZodMiniPrefault<T> {
  return described(z.prefault(shape, value), description);
}
