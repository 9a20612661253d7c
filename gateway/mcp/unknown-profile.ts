import { isRequest, type Message, RPC_CODES } from '../protocol/messages.js';
import { MODERN_VERSION } from '../protocol/revisions.js';
import { modernise, serialise } from './answers.js';
import { jsonResponse } from './exchange.js';
import { MODERN_CAPABILITIES } from './methods.js';
import { refuse } from './refusal.js';

/**
 * Says that a pinned profile does not exist, in a way that clients show. They take a 404 for the end of their session
 * or for another transport, and any refusal of `server/discover` for a server of an earlier revision.
 */
export function refuseUnknownProfile(message: Message | undefined, cause: string): Response {
  if (message?.method !== 'server/discover' || !isRequest(message)) {
    return refuse(400, RPC_CODES.invalidRequest, cause, message?.id);
  }
  const result = { supportedVersions: [MODERN_VERSION], capabilities: MODERN_CAPABILITIES };
  return jsonResponse(serialise(message.id, modernise(message.method, { result })), 200);
}
