import type { Context } from 'hono';

const NONE: readonly string[] = [];

/** The contexts that a request asks for, as `?context=a&context=b` or `?context=a,b`. */
export function contextsOf(c: Context): readonly string[] {
  if (!c.req.url.includes('?')) return NONE;
  return c.req.queries('context')?.flatMap((value) => value.split(',')) ?? NONE;
}
