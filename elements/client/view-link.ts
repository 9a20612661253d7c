import type { ViewInputs, ViewPatch, ViewReceipt, ViewSnapshot } from '../../core/view-wire.js';
import { type EventHandlers, type Subscription, subscribe } from './event-stream.js';
import type { Transport } from './transport.js';

const INPUT_TIMEOUT_MS = 60_000;

export interface ViewHandlers {
  /** Comes first, and again after a reconnection or when the session begins or ends. */
  snapshot(snapshot: ViewSnapshot): void;
  patch(patch: ViewPatch): void;
  /** The stream could not open, or it ended. It is tried again until it is closed. */
  error(error: Error): void;
}

/** A connection to one of the user's Lua sessions. */
export interface ViewLink {
  watch(handlers: ViewHandlers): Subscription;
  send(inputs: ViewInputs): Promise<ViewReceipt>;
}

export function createViewLink(transport: Transport, session: string): ViewLink {
  const query = `?session=${encodeURIComponent(session)}`;
  const send: Transport['send'] = (_events, request) => transport.send(`ui/events${query}`, request);
  return {
    watch: (handlers) => subscribe({ ...transport, send }, handlers as EventHandlers),
    send: (body) =>
      transport.json(`ui/inputs${query}`, { method: 'POST', body, signal: AbortSignal.timeout(INPUT_TIMEOUT_MS) }),
  };
}
