import { defineQuestion, defineTopic } from '../kernel/bus.js';
import type { Message } from '../protocol/messages.js';
import type { HandedRequest, ResponsePart } from './handover.js';

/** An MCP session's row changed or was removed. */
export const SESSION_CHANGED = defineTopic<{ id: string }>('sessionChanged');
/** A session has a new GET stream, on that replica. */
export const SESSION_LISTENS = defineTopic<{ id: string; instanceId: string }>('sessionListens');
/** A client's message, for the replica that holds the stream or the call which it belongs to. */
export const SESSION_MESSAGE = defineTopic<{ id: string; message: Message }>('sessionMessage');
/** Delivers a message on a session's GET stream. */
export const SEND_TO_SESSION = defineQuestion<{ id: string; text: string; isSkippable: boolean }, true>(
  'sendToSession',
);
export const IS_SESSION_BUSY = defineQuestion<{ id: string }, true>('isSessionBusy');
/** These three forward an MCP request to the replica that holds what it is about. */
export const TAKE_REQUEST = defineQuestion<HandedRequest, true>('takeRequest');
export const TAKE_RESPONSE = defineQuestion<ResponsePart, true>('takeResponse');
export const IS_SERVING = defineQuestion<{ id: string; isWanted: boolean }, true>('isServing');
