import type { Context } from 'hono';
import type { ZodType } from 'zod';
import type { Scope } from '../../core/scopes.js';
import type { Principal } from '../auth/principal.js';
import type { View } from '../catalog/view.js';
import { stringifyJson } from '../protocol/json.js';
import type { Streams } from './streams.js';

export interface RouteInput<Body = unknown, Query = unknown> {
  readonly c: Context;
  readonly streams: Streams;
  readonly principal: Principal;
  readonly view: View;
  readonly body: Body;
  readonly query: Query;
  /** The path's one parameter, decoded. */
  readonly id: string;
}

/** One route: what validates it also describes it in the OpenAPI document. */
export interface Route<Body = unknown, Query = unknown> {
  readonly method: 'get' | 'post' | 'put' | 'patch' | 'delete';
  /** Under `/api`, with its parameter as `{name}`. */
  readonly path: string;
  readonly operationId: string;
  readonly summary: string;
  readonly scope: Scope;
  /** Its view follows the active profile in spite of `?profile=`, which may name one that the caller does not have. */
  readonly ignoresPin?: true;
  readonly body?: ZodType<Body>;
  readonly query?: ZodType<Query>;
  /** Request headers that it reads, each with what it does. */
  readonly headers?: Record<string, string>;
  /** 200 when absent. */
  readonly status?: 201 | 204;
  readonly response?: ZodType;
  /** What it answers with a 202. */
  readonly accepted?: ZodType;
  /** The media types of the files that it answers with. */
  readonly downloads?: readonly string[];
  /** The events that it can stream, by name. */
  readonly events?: Record<string, ZodType>;
  /** Returns the response's JSON, or a whole response. */
  handle(input: RouteInput<Body, Query>): unknown;
}

/** `address` is a method and a path, as in `GET /tools/{name}`. */
export function route<Body = undefined, Query = undefined>(
  address: `${Uppercase<Route['method']>} /${string}`,
  definition: Omit<Route<Body, Query>, 'method' | 'path'>,
): Route {
  const [method = '', path] = address.split(' ');
  return { ...definition, method: method.toLowerCase(), path } as Route;
}

export function json(value: unknown, status = 200, headers?: Record<string, string>): Response {
  return jsonText(stringifyJson(value), status, headers);
}

export function jsonText(text: string | null, status: number, headers?: Record<string, string>): Response {
  // What a user sees is theirs alone, and may change at any moment.
  const own = { 'content-type': 'application/json', 'cache-control': 'private, no-cache' };
  return new Response(text, { status, headers: { ...own, ...headers } });
}
