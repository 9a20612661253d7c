import { errorReply, type RequestId } from '../protocol/messages.js';
import { serialise } from './answers.js';
import { jsonResponse } from './exchange.js';

/** Refuses a request at the level of the transport, with a JSON-RPC error under an HTTP status. */
export function refuse(status: number, code: number, message: string, id?: RequestId | null, data?: unknown): Response {
  return jsonResponse(serialise(id ?? null, errorReply(code, message, data)), status);
}
