import type { JsonObject } from '../../core/json.js';
import { IMPLEMENTATION } from '../kernel/version.js';
import { stringifyJson } from '../protocol/json.js';
import { type Reply, type RequestId, RPC_CODES, toNotification, withMeta } from '../protocol/messages.js';
import { META } from '../protocol/revisions.js';

/** A reply, and what else its HTTP response needs. */
export type Answer = Reply & {
  /** Members of the result that are JSON already, such as `"tools":[…]`, in pieces. */
  readonly serialised?: readonly Buffer[];
  readonly status?: number;
  readonly headers?: Record<string, string>;
};

export type Encoded = string | Buffer<ArrayBuffer>;

const CACHEABLE = new Set([
  'server/discover',
  'tools/list',
  'prompts/list',
  'resources/list',
  'resources/templates/list',
  'resources/read',
  'skills/get',
]);
const JSON_HEADERS = { 'content-type': 'application/json' };
const SERVER_INFO_META = { [META.serverInfo]: IMPLEMENTATION };
const BAD_REQUEST_CODES: readonly number[] = [
  RPC_CODES.headerMismatch,
  RPC_CODES.missingCapability,
  RPC_CODES.unsupportedVersion,
];

/** A serialised list stays in bytes, because encoding it again would be most of the cost of answering. */
export function encode(id: RequestId | null, { result, error, serialised }: Answer): Encoded {
  if (!serialised) return stringifyJson(error ? { jsonrpc: '2.0', id, error } : { jsonrpc: '2.0', id, result });
  const others = stringifyJson(result).slice(1);
  const head = `{"jsonrpc":"2.0","id":${stringifyJson(id)},"result":{`;
  return Buffer.concat([Buffer.from(head), ...serialised, Buffer.from(`${others === '}' ? '' : ','}${others}}`)]);
}

export function encodeNotification(method: string, params?: JsonObject): string {
  return stringifyJson(toNotification(method, params));
}

export function jsonResponse(body: Encoded, status = 200, headers?: Record<string, string>): Response {
  return new Response(body, { status, headers: headers ? { ...JSON_HEADERS, ...headers } : JSON_HEADERS });
}

/** Refuses a request at the level of the transport, with a JSON-RPC error under an HTTP status. */
export function errorResponse(status: number, error: Reply, id: RequestId | null = null): Response {
  return jsonResponse(encode(id, error), status);
}

export function accepted(): Response {
  return new Response(null, { status: 202 });
}

/** Adds the fields that a modern result must have, and gives an error its modern code and status. */
export function toModernAnswer(method: string, answer: Answer): Answer {
  if (answer.error) {
    const { code } = answer.error;
    if (code === RPC_CODES.resourceNotFound && method === 'resources/read')
      return { error: { ...answer.error, code: RPC_CODES.invalidParams } };
    return BAD_REQUEST_CODES.includes(code) ? { ...answer, status: 400 } : answer;
  }
  const result = withMeta(answer.result, SERVER_INFO_META);
  result.resultType ??= 'complete';
  if (result.resultType === 'complete' && CACHEABLE.has(method)) {
    // What a user sees depends on their switches, which may change at any moment.
    result.ttlMs ??= 0;
    result.cacheScope = 'private';
  }
  return { result, serialised: answer.serialised };
}
