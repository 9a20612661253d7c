// The zod schemas that the config is built from, with messages for whoever wrote the config.
// `zod/mini` because every start reads the config: bundled, it costs about 2 MB and 10 ms less than `zod`.
import * as z from 'zod/mini';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { failUnknownKey, mustBe, Place } from './place.js';

export type Shape<Output, Input = Output> = z.ZodMiniType<Output, Input>;
type Keys = z.core.$ZodShape;
type Like<T extends z.core.$ZodType> = Shape<z.output<T>, z.input<T>>;

/** Timers fire at once beyond this. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

const expecting = (what: string): { error: z.core.$ZodErrorMap } => ({
  error: ({ input, path }) =>
    input === undefined && typeof path?.at(-1) === 'string'
      ? `needs "${String(path.at(-1))}": ${what}.`
      : mustBe(what, input),
});

/** Accepts other ways to write a value. They show neither in its type nor in the JSON Schema. */
export function preprocess<T extends z.core.$ZodType>(
  convert: (value: unknown, payload: z.core.ParsePayload) => unknown,
  shape: T,
): Like<T> {
  return z.pipe(z.transform(convert), shape as z.core.$ZodType) as never;
}

/** A check that runs only on a value with no other fault. */
export function rule<T>(check: (value: T, place: Place) => unknown): z.core.$ZodCheck<T> {
  return z.check<T>(({ value, issues }) => {
    const place = new Place();
    if (issues.length === 0) check(value, place);
    for (const { path, cause, inKey } of place.findings) {
      issues.push({ code: 'custom', input: value, path: [...path], message: cause, params: { inKey } });
    }
  });
}

export function must<T = string>(holds: (value: T) => unknown, cause: string): z.core.$ZodCheck<T> {
  return rule<T>((value, place) => holds(value) || place.fail(cause));
}

export const anyText = z
  .string(expecting('text in quotes'))
  .check(must((value) => !value.includes('\0'), 'holds a NUL character.'));

export const text = anyText.check(must((value) => value.trim(), 'must not be empty.'));

export const webAddress = text.check(
  z.trim(),
  must(
    (address) => /^https?:\/\//i.test(address) && URL.canParse(address),
    'must be a whole address that starts with http:// or https://.',
  ),
);

// A value that comes from a variable is always text, so switches and numbers may be in quotes.
export const flag = preprocess(
  (value) => (value === 'true' || value === 'false' ? value === 'true' : value),
  z.boolean(expecting('true or false')),
);

export function wholeNumber(least: number, most?: number): Shape<number> {
  const what = `a whole number ${most === undefined ? `of at least ${least}` : `from ${least} to ${most}`}`;
  const error: z.core.$ZodErrorMap = (issue) =>
    typeof issue.input === 'number' ? `must be ${what}, not ${issue.input}.` : expecting(what).error(issue);
  return preprocess(
    (value) => (typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value),
    z.int({ error }).check(z.gte(least, { error }), z.lte(most ?? Number.MAX_SAFE_INTEGER, { error })),
  );
}

export function oneOf<const Word extends string>(words: readonly Word[]): Shape<Word> {
  const what = `one of ${words.map((word) => `"${word}"`).join(', ')}`;
  return z.enum(words, {
    error: ({ input }) =>
      typeof input === 'string' ? `is ${JSON.stringify(input)}, but must be ${what}.` : mustBe(what, input),
  });
}

export function listOf<T extends z.core.$ZodType>(item: T): z.ZodMiniArray<T> {
  return z.array(item, expecting('a list in [brackets]'));
}

export const texts = listOf(text);

/** For shapes of different JSON types. `what` names them all, for a value that is of none. */
export function either<const T extends z.core.$ZodType[]>(what: string, ...shapes: T): z.ZodMiniUnion<T> {
  return z.union(shapes, expecting(what));
}

export const flagOr = <T extends z.core.$ZodType>(what: string, shape: T): z.ZodMiniUnion<[typeof flag, T]> =>
  either(`true, false or ${what}`, flag, shape);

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
export function object<T extends Keys>(keys: T): Like<z.ZodMiniObject<T, z.core.$strict>> {
  // For unknown keys the message lists the known ones, in which `report` looks for a near miss.
  const error: z.core.$ZodErrorMap = ({ code, input }) =>
    code === 'unrecognized_keys' ? Object.keys(keys).join() : mustBe('an object in {braces}', input);
  return preprocess(withoutUndefined, z.strictObject(keys, { error }));
}

// An object's keys. Their descriptions and defaults go into the manual, and into the types that editors show.

export function required<T extends z.core.$ZodType>(shape: T, description: string): T {
  const described = z.clone(shape);
  z.globalRegistry.add(described, { description });
  return described;
}

export function optional<T extends z.core.$ZodType>(shape: T, description: string): z.ZodMiniOptional<T> {
  const key = z.optional(shape);
  z.globalRegistry.add(key, { description });
  return key;
}

export function withDefault<T extends z.core.$ZodType>(
  shape: T,
  value: z.core.util.NoUndefined<z.input<T>>,
  description: string,
): z.ZodMiniPrefault<T> {
  const key = z.prefault(shape, value);
  z.globalRegistry.add(key, { description });
  return key;
}

function report(issues: readonly z.core.$ZodIssue[], place: Place): void {
  const reported = new Set<string>();
  for (const issue of issues) {
    const path = issue.path as (string | number)[];
    const isMissing = issue.input === undefined && typeof path.at(-1) === 'string';
    const at = place.at(...(isMissing ? path.slice(0, -1) : path));
    // A number that is out of range can fail several checks, all with the same message.
    const id = JSON.stringify([path, issue.message]);
    if (reported.has(id)) continue;
    reported.add(id);

    const ofSameType =
      issue.code === 'invalid_union' &&
      issue.errors.find((inner) => !inner.some(({ code, path }) => code === 'invalid_type' && path.length === 0));
    if (ofSameType) report(ofSameType, at);
    else if (issue.code === 'unrecognized_keys') {
      for (const key of issue.keys) failUnknownKey(key, issue.message.split(','), at.at(key));
    } else if (issue.code === 'invalid_key') for (const { message } of issue.issues) at.failKey(message);
    else if (issue.code === 'custom' && issue.params?.inKey) at.failKey(issue.message);
    else at.fail(issue.message);
  }
}

/** Gives a value in its normal form, or reports why it has none and gives undefined. */
export function parse<T>(shape: Shape<T, unknown>, value: unknown, place: Place): T | undefined {
  const { data, error } = shape.safeParse(value, { reportInput: true });
  if (error) report(error.issues, place);
  return data;
}

/**
 * For an object whose keys may all be left out. It reports the keys that are wrong and reads the rest, so that the
 * caller can go on to find more faults.
 */
export function parseValidKeys<T>(shape: Shape<T, unknown>, value: JsonObject, place: Place): T {
  const isValid = ([key, entry]: [string, unknown]): boolean => shape.safeParse({ [key]: entry }).success;
  return parse(shape, value, place) ?? shape.parse(Object.fromEntries(Object.entries(value).filter(isValid)));
}
