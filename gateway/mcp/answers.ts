import type { JsonObject } from '../../core/json.js';
import { merge } from '../kernel/merge.js';
import { IMPLEMENTATION } from '../kernel/version.js';
import { stringifyJson } from '../protocol/json.js';
import { objectAt, type Reply, type RequestId, RPC_CODES } from '../protocol/messages.js';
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
const OWN_META = { [META.serverInfo]: IMPLEMENTATION };
const BAD_REQUEST_CODES: readonly number[] = [
  RPC_CODES.headerMismatch,
  RPC_CODES.missingCapability,
  RPC_CODES.unsupportedVersion,
];

/** A list stays in bytes: joining and encoding its text again would cost more than all else about it. */
export function encode(id: RequestId | null, { result, error, serialised }: Answer): Encoded {
  if (!serialised) return stringifyJson(error ? { jsonrpc: '2.0', id, error } : { jsonrpc: '2.0', id, result });
  const others = stringifyJson(result).slice(1);
  const head = `{"jsonrpc":"2.0","id":${stringifyJson(id)},"result":{`;
  return Buffer.concat([Buffer.from(head), ...serialised, Buffer.from(`${others === '}' ? '' : ','}${others}}`)]);
}

export function serialise(id: RequestId | null, answer: Answer): string {
  return encode(id, answer).toString();
}

/** Adds what a modern result must have. */
export function modernise(method: string, answer: Answer): Answer {
  if (answer.error) {
    const { code } = answer.error;
    if (code === RPC_CODES.resourceNotFound && method === 'resources/read')
      return { error: { ...answer.error, code: RPC_CODES.invalidParams } };
    return BAD_REQUEST_CODES.includes(code) ? { ...answer, status: 400 } : answer;
  }
  const { resultType = 'complete', _meta } = answer.result;
  const result: JsonObject = merge(answer.result, {
    resultType,
    _meta: _meta ? merge(objectAt(answer.result, '_meta'), OWN_META) : OWN_META,
  });
  if (resultType === 'complete' && CACHEABLE.has(method)) {
    // What a user sees depends on their switches, which may move at any moment.
    result.ttlMs ??= 0;
    result.cacheScope = 'private';
  }
  return { result, serialised: answer.serialised };
}
