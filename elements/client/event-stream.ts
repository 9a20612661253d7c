import { createParser } from 'eventsource-parser';
import { retryDelay } from '../../core/retry-delay.js';
import type { GatewayEvents } from '../../core/wire.js';
import { localError } from './gateway-error.js';
import type { Transport } from './transport.js';

export const ACCEPT_EVENTS = { accept: 'text/event-stream' };

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 15_000;
/** Three missed heartbeats. Silence is the only sign of a connection that died without closing. */
const SILENCE_MS = 45_000;

export type EventHandlers = { [Name in keyof GatewayEvents]?: (data: GatewayEvents[Name]) => void } & {
  /** The stream is open, for the first time or again. Events from while it was closed are lost: load what you show. */
  open?: () => void;
  /** The stream could not open, or it ended. It is tried again until it is closed. */
  error?: (error: Error) => void;
};

export interface Subscription {
  close(): void;
  /** Reconnects at once, if it is waiting to. */
  retry(): void;
}

export function isEventStream(response: Response): boolean {
  return response.headers.get('content-type')?.startsWith(ACCEPT_EVENTS.accept) ?? false;
}

/** Reads a stream of JSON events to its end. */
export async function readEvents(
  response: Response,
  onEvent: (name: string, data: unknown) => void,
  onBytes?: () => void,
): Promise<void> {
  const parser = createParser({ onEvent: ({ event = 'message', data }) => onEvent(event, JSON.parse(data || '{}')) });
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    onBytes?.();
    parser.feed(chunk.value);
  }
}

/** Follows `/api/events`. Uses `fetch` because an EventSource cannot send a token in a header. */
export function subscribe(transport: Transport, handlers: EventHandlers, silenceMs = SILENCE_MS): Subscription {
  let closed = false;
  let connection: AbortController | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let failures = 0;

  function after(ms: number, action: () => void): void {
    clearTimeout(timer);
    if (!closed) timer = setTimeout(action, ms);
  }

  function deliver(name: string, data: unknown): void {
    if (closed || name === 'open' || name === 'error' || !Object.hasOwn(handlers, name)) return;
    (handlers[name as keyof GatewayEvents] as ((data: unknown) => void) | undefined)?.(data);
  }

  async function connect(): Promise<void> {
    const attempt = new AbortController();
    const started = Date.now();
    let failure: Error = localError(0, 'unreachable', "The gateway's event stream ended.");
    const watch = (): void => after(silenceMs, () => attempt.abort(failure));
    connection = attempt;
    watch();
    try {
      const response = await transport.send('events', { headers: ACCEPT_EVENTS, signal: attempt.signal });
      if (!isEventStream(response)) throw localError(200, 'bad_response', `${response.url} is not an event stream.`);
      if (!closed) handlers.open?.();
      await readEvents(response, deliver, watch);
    } catch (error) {
      failure = error as Error;
    }
    attempt.abort();
    connection = undefined;
    if (Date.now() - started > LONGEST_RETRY_MS) failures = 0;
    after(retryDelay(failures++, FIRST_RETRY_MS, LONGEST_RETRY_MS), connect);
    if (!closed) handlers.error?.(failure);
  }

  void connect();
  return {
    close() {
      closed = true;
      clearTimeout(timer);
      connection?.abort();
    },
    retry() {
      if (!connection) after(0, connect);
    },
  };
}
