import { isJsonObject, type JsonObject } from '../../../core/json.js';
import { NestingError, parseJson } from '../../protocol/json.js';
import { idKey, RPC_CODES, type RpcError } from '../../protocol/messages.js';
import type { Incoming } from './gateway-link.js';

const CREDENTIAL_HINT =
  ' "toolbay stdio" sends TOOLBAY_TOKEN if that is set. In local mode it needs none, when it has the gateway\'s --config or --data and no --url.';

/** The messages in a text, which may be a batch. The relay only inspects them, and forwards the original text. */
export function messagesIn(text: string): JsonObject[] {
  let value: unknown;
  try {
    value = parseJson(text);
  } catch (error) {
    if (error instanceof NestingError) value = error.value;
  }
  return [value].flat().filter(isJsonObject);
}

export function isAnswerTo(message: JsonObject, id: unknown): boolean {
  return message.method === undefined && idKey(message.id) === idKey(id);
}

/** The JSON-RPC error for an HTTP error response. */
export function errorOf({ status, errorBody = '' }: Incoming): RpcError {
  const [body = {}] = messagesIn(errorBody);
  const hint = status === 401 ? CREDENTIAL_HINT : '';
  if (isJsonObject(body.error) && typeof body.error.message === 'string') {
    return { code: RPC_CODES.serverError, ...body.error, message: body.error.message + hint };
  }
  const detail = typeof body.detail === 'string' ? body.detail : `The gateway answered with HTTP ${status}.`;
  return { code: RPC_CODES.serverError, message: detail + hint };
}

/** The result of a request of the relay's own. */
export async function resultOf(incoming: Incoming, id: unknown): Promise<JsonObject | undefined> {
  let result: unknown;
  for await (const text of incoming.messages) {
    result ??= messagesIn(text).find((message) => isAnswerTo(message, id))?.result;
  }
  return isJsonObject(result) ? result : undefined;
}
