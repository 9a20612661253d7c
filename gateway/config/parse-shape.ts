import type * as z from 'zod/mini';
import type { JsonObject } from '../../core/json.js';
import { failUnknownKey, type Reporter } from './findings.js';
import type { Shape } from './value-shapes.js';

function report(issues: readonly z.core.$ZodIssue[], reporter: Reporter): void {
  const reported = new Set<string>();
  for (const issue of issues) {
    const path = issue.path as (string | number)[];
    const isMissing = issue.input === undefined && typeof path.at(-1) === 'string';
    const at = reporter.at(...(isMissing ? path.slice(0, -1) : path));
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
export function parse<T>(shape: Shape<T, unknown>, value: unknown, reporter: Reporter): T | undefined {
  const { data, error } = shape.safeParse(value, { reportInput: true });
  if (error) report(error.issues, reporter);
  return data;
}

/**
 * For an object whose keys may all be left out. It reports the keys that are wrong and reads the rest, so that the
 * caller can go on to find more faults.
 */
export function parseValidKeys<T>(shape: Shape<T, unknown>, value: JsonObject, reporter: Reporter): T {
  const isValid = ([key, entry]: [string, unknown]): boolean => shape.safeParse({ [key]: entry }).success;
  return parse(shape, value, reporter) ?? shape.parse(Object.fromEntries(Object.entries(value).filter(isValid)));
}
