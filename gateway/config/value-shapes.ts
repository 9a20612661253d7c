// The zod schemas that the config is built from, with messages for whoever wrote the config.
// `zod/mini` because every start reads the config: bundled, it costs about 2 MB and 10 ms less than `zod`.
import * as z from 'zod/mini';
import { mustBe, Reporter } from './findings.js';

export type Shape<Output, Input = Output> = z.ZodMiniType<Output, Input>;
export type Like<T extends z.core.$ZodType> = Shape<z.output<T>, z.input<T>>;

/** Timers fire at once beyond this. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const expecting = (what: string): { error: z.core.$ZodErrorMap } => ({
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
export function rule<T>(check: (value: T, reporter: Reporter) => unknown): z.core.$ZodCheck<T> {
  return z.check<T>(({ value, issues }) => {
    const reporter = new Reporter();
    if (issues.length === 0) check(value, reporter);
    for (const { path, cause, inKey } of reporter.findings) {
      issues.push({ code: 'custom', input: value, path: [...path], message: cause, params: { inKey } });
    }
  });
}

export function must<T = string>(holds: (value: T) => unknown, cause: string): z.core.$ZodCheck<T> {
  return rule<T>((value, reporter) => holds(value) || reporter.fail(cause));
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
