import http, { type IncomingMessage } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { createParser } from 'eventsource-parser';
import { retryDelay } from '../../../core/retry-delay.js';

/** Where `/mcp` is, and the headers for it: a credential is for one gateway only. */
export interface Target {
  url: URL;
  headers: Record<string, string>;
}

/** The target as it is now. Undefined when no gateway is running and none may be started, or it is restarting. */
export type ResolveTarget = (mayStart: boolean) => Promise<Target | undefined>;

export interface Outgoing {
  method: 'GET' | 'POST' | 'DELETE';
  headers: Record<string, string>;
  body?: string;
  signal: AbortSignal;
  /** Whether it does no harm when it arrives twice. */
  repeatable: boolean;
  /** Starts no gateway and is tried once. A stream that reconnects must not restart one that the user has stopped. */
  passive?: boolean;
  /** Told when all of it has been written. */
  onSent?(): void;
}

export interface Incoming {
  status: number;
  sessionId?: string;
  /** The body, when the status is 300 or more. */
  errorBody?: string;
  /** The text of each message, from a JSON body or an event stream. */
  messages: AsyncIterable<string> | string[];
}

/** How long a request waits for a gateway that is restarting. */
const RETRY_WINDOW_MS = 15_000;
/** After a restart the old port may be another program's, so an address is not trusted for long. */
const ADDRESS_TTL_MS = 1000;

/** Waits a little longer after each failure, and not in step with other clients. */
export function backOff(failures: number, signal: AbortSignal, mostMs = Infinity): Promise<void> {
  return sleep(Math.min(retryDelay(failures, 50, 2000), mostMs), undefined, { signal });
}

export async function* messagesOf(response: IncomingMessage): AsyncGenerator<string> {
  if (!response.headers['content-type']?.startsWith('text/event-stream')) {
    const body = await readText(response);
    if (body.trim() !== '') yield body;
    return;
  }
  const ready: string[] = [];
  const parser = createParser({
    onEvent: ({ event = 'message', data }) => event === 'message' && data && ready.push(data),
  });
  for await (const chunk of response.setEncoding('utf8')) {
    parser.feed(chunk);
    yield* ready.splice(0);
  }
}

/** HTTP to a gateway that may restart. What may have arrived is never sent again, unless it is `repeatable`. */
export class GatewayLink {
  private target?: Target;
  private foundAt = 0;

  constructor(private readonly resolveTarget: ResolveTarget) {}

  async send(outgoing: Outgoing): Promise<Incoming> {
    const { signal, repeatable, passive } = outgoing;
    const deadline = Date.now() + RETRY_WINDOW_MS;
    for (let failures = 0; ; failures++) {
      if (passive || !this.target || Date.now() - this.foundAt > ADDRESS_TTL_MS) {
        this.target = await this.resolveTarget(!passive);
        this.foundAt = Date.now();
      }
      const { target } = this;
      signal.throwIfAborted();
      let connected = false;
      let cause = 'it is not running';
      try {
        const response = target && (await this.request(target, outgoing, () => (connected = true)));
        if (response) {
          const status = response.statusCode ?? 0;
          const sessionId = response.headers['mcp-session-id']?.toString();
          if (status < 300) return { status, sessionId, messages: messagesOf(response) };
          const errorBody = await readText(response);
          // A proxy may answer 503 after passing a request on, so only our own error code shows that it did not run.
          const isTransient = repeatable
            ? status >= 502 && status <= 504
            : status === 503 && errorBody.includes('"code":"unavailable"');
          if (!isTransient) return { status, errorBody, messages: [] };
          cause = `it answered ${status}`;
        }
      } catch (error) {
        this.target = undefined;
        signal.throwIfAborted();
        if (connected && !repeatable) throw error;
        const { message, code } = error as NodeJS.ErrnoException;
        cause = message || String(code);
      }
      this.target = undefined;
      if (passive || Date.now() >= deadline) {
        throw new Error(`Cannot reach the gateway${target ? ` at ${target.url.origin}` : ''}: ${cause}.`);
      }
      await backOff(failures, signal, deadline - Date.now());
    }
  }

  private async request(
    { url, headers: common }: Target,
    outgoing: Outgoing,
    onConnect: () => void,
  ): Promise<IncomingMessage> {
    const { method, body, signal, onSent } = outgoing;
    const isSecure = url.protocol === 'https:';
    const headers = {
      accept: method === 'GET' ? 'text/event-stream' : 'application/json, text/event-stream',
      ...(body !== undefined && { 'content-type': 'application/json' }),
      ...common,
      ...outgoing.headers,
    };
    const { request: open } = isSecure ? await import('node:https') : http;
    return new Promise((resolve, reject) => {
      const request = open(url, { method, headers, signal }, resolve).on('error', reject);
      request.once('socket', (socket) => {
        if (request.reusedSocket) onConnect();
        else socket.once(isSecure ? 'secureConnect' : 'connect', onConnect);
      });
      request.end(body, onSent);
    });
  }
}
