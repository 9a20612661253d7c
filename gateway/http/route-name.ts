import type { Context } from 'hono';
import { routePath } from 'hono/route';

/** A request's route as the OpenAPI document writes it, after any path that the gateway is mounted under. */
export function routeNameOf(c: Context): string {
  const { apiBase = '' } = (c.env ?? {}) as { apiBase?: string };
  return (apiBase + routePath(c)).replace(/:(\w+)(?:\{.*\})?/, '{$1}');
}
