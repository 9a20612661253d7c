import * as z from 'zod/mini';
import { scopes } from './auth-shape.js';
import { mapOf } from './object-shapes.js';
import { either, listOf, rule, text } from './value-shapes.js';

/** Not `URL.origin`, which is "null" for a browser extension's scheme. */
const originOf = ({ protocol, host }: URL): string => `${protocol}//${host}`;

/** Gives the origin as a browser sends it. */
export const origin = text.check(
  rule((written, reporter) => {
    const url = URL.canParse(written) ? new URL(written) : undefined;
    if (written.includes('*')) reporter.fail('must name one exact origin. Wildcards are not supported.');
    else if (!url?.host) reporter.fail('must be an origin with its scheme, such as https://app.example.');
    else if (url.href.replace(/\/$/, '') !== originOf(url))
      reporter.fail(`must be an origin alone: write ${originOf(url)}.`);
  }),
  z.overwrite((written: string) => originOf(new URL(written))),
);

/** Gives each origin with its scopes, or with null when it names none. */
export const origins = z.pipe(
  either('a list of origins, or an object of origins and scopes', listOf(origin), mapOf(z.nullable(scopes), origin)),
  z.transform((given) => (Array.isArray(given) ? Object.fromEntries(given.map((name) => [name, null])) : given)),
);
