// Modern requests over HTTP repeat parts of their body in headers, which must agree with it.
import { asText, isJsonObject, type JsonObject } from '../../core/json.js';
import { LongNumber } from './json.js';
import { objectAt } from './messages.js';
import { META } from './revisions.js';

/** An argument that a tool's schema marks with `x-mcp-header`. */
export interface HeaderParam {
  /** The whole header name, in lower case. */
  readonly header: string;
  readonly path: readonly string[];
}

const NAME_FIELDS: ReadonlyMap<string, string> = new Map([
  ['tools/call', 'name'],
  ['prompts/get', 'name'],
  ['resources/read', 'uri'],
  ['tasks/get', 'taskId'],
  ['tasks/update', 'taskId'],
  ['tasks/cancel', 'taskId'],
]);
const HEADER_TOKEN = /^[!#$%&'*+.^_`|~0-9A-Za-z-]+$/;
const PLAIN_VALUE = /^[!-~](?:[ -~]*[!-~])?$/;
const ENCODED_VALUE = /^=\?base64\?(.*)\?=$/s;
const BASE64 = /^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/;

export function findHeaderParams(schema: unknown, path: readonly string[] = []): HeaderParam[] {
  if (!isJsonObject(schema)) return [];
  const name = schema['x-mcp-header'];
  const nested = Object.entries(objectAt(schema, 'properties')).flatMap(([key, property]) =>
    findHeaderParams(property, [...path, key]),
  );
  if (path.length === 0 || typeof name !== 'string' || !HEADER_TOKEN.test(name)) return nested;
  return [{ header: `mcp-param-${name.toLowerCase()}`, path }, ...nested];
}

function argumentAt(params: JsonObject, path: readonly string[]): string | number | boolean | LongNumber | undefined {
  let value = params.arguments;
  for (const key of path) value = isJsonObject(value) ? value[key] : undefined;
  const isPrimitive = typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';
  return isPrimitive || value instanceof LongNumber ? (value as string | number | boolean | LongNumber) : undefined;
}

function encodeValue(value: string): string {
  const isPlain = PLAIN_VALUE.test(value) && !ENCODED_VALUE.test(value);
  return isPlain ? value : `=?base64?${Buffer.from(value).toString('base64')}?=`;
}

function decodeValue(value: string): string | undefined {
  const encoded = ENCODED_VALUE.exec(value)?.[1];
  if (encoded === undefined) return /^[\t -~]*$/.test(value) ? value : undefined;
  return BASE64.test(encoded) ? Buffer.from(encoded, 'base64').toString() : undefined;
}

/** The headers of a modern request. */
export function mirrorHeaders(
  method: string,
  params: JsonObject = {},
  headerParams: readonly HeaderParam[] = [],
): Record<string, string> {
  const headers: Record<string, string> = {
    'mcp-protocol-version': encodeValue(asText(objectAt(params, '_meta')[META.version])),
    'mcp-method': encodeValue(method),
  };
  const name = params[NAME_FIELDS.get(method) ?? ''];
  if (typeof name === 'string') headers['mcp-name'] = encodeValue(name);
  for (const { header, path } of headerParams) {
    const value = argumentAt(params, path);
    if (value !== undefined) headers[header] = encodeValue(String(value));
  }
  return headers;
}

type ReadHeader = (name: string) => string | null | undefined;

function findMismatch(read: ReadHeader, header: string, expected: unknown): string | undefined {
  const sent = read(header) ?? undefined;
  if (sent === undefined) return expected === undefined ? undefined : `The ${header} header is missing.`;
  const value = decodeValue(sent);
  const agrees = typeof expected === 'number' ? value && Number(value) === expected : value === asText(expected);
  return agrees && expected !== undefined ? undefined : `The ${header} header does not match the body.`;
}

/** Why a request's standard headers disagree with its body, if they do. */
export function findHeaderMismatch(read: ReadHeader, method: string, params: JsonObject): string | undefined {
  const name = params[NAME_FIELDS.get(method) ?? ''];
  return (
    findMismatch(read, 'mcp-protocol-version', objectAt(params, '_meta')[META.version]) ??
    findMismatch(read, 'mcp-method', method) ??
    (typeof name === 'string' ? findMismatch(read, 'mcp-name', name) : undefined)
  );
}

/** Why a call's `Mcp-Param-*` headers disagree with its arguments, if they do. */
export function findParamMismatch(
  read: ReadHeader,
  params: JsonObject,
  headerParams: readonly HeaderParam[],
): string | undefined {
  return headerParams.map(({ header, path }) => findMismatch(read, header, argumentAt(params, path))).find(Boolean);
}
