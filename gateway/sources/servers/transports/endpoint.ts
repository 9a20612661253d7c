import type { GatewayError } from '../../../kernel/errors.js';
import type { Abort, HttpRequest, Sender } from './http-client.js';
import type { HttpResponse } from './http-response.js';

/** Where a remote server is, and what every request to it carries. */
export interface Endpoint {
  readonly client: Sender;
  readonly url: URL;
  readonly headers: Record<string, string>;
  readonly privateHeaders: Record<string, string>;
  /** The largest message to take from it. */
  readonly maxBytes: number;
}

export const POST_HEADERS = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
export const STREAM_HEADERS = { accept: 'text/event-stream' };

/** How long a message that needs no answer may take to be accepted. */
const POST_TIMEOUT_MS = 10_000;

/** Sends a request whose response's body does not matter, and resolves once that has a status. */
export function sendForStatus(
  client: Sender,
  request: HttpRequest,
  timeoutMs: number = POST_TIMEOUT_MS,
): Promise<HttpResponse> {
  return new Promise((resolve, reject: (error: GatewayError) => void) => {
    const onResponse = (response: HttpResponse): void => {
      response.discard(() => clearTimeout(timer));
      resolve(response);
    };
    const abort: Abort = client.send(request, onResponse, (error) => {
      clearTimeout(timer);
      reject(error);
    });
    const timer = setTimeout(abort, timeoutMs).unref();
  });
}
