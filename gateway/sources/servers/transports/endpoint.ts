import type { HttpRequest, Sender } from './http-client.js';
import type { HttpResponse } from './http-response.js';

/** Where a remote server is, and what every request to it carries. */
export interface Endpoint {
  readonly http: Sender;
  readonly url: URL;
  readonly headers: Record<string, string>;
  readonly privateHeaders: Record<string, string>;
  /** The largest message to accept from it. */
  readonly maxBytes: number;
}

export const POST_HEADERS = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
export const STREAM_HEADERS = { accept: 'text/event-stream' };

/** How long a message that needs no answer may take to be accepted. */
const POST_TIMEOUT_MS = 10_000;

export function lowerCaseNames(headers: Record<string, string> = {}): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
}

/** Resolves when the response begins, or the request fails. The status and the body are ignored. */
export function sendIgnoringResponse(http: Sender, request: HttpRequest, timeoutMs = POST_TIMEOUT_MS): Promise<void> {
  return new Promise((resolve) => {
    const finish = (): void => {
      clearTimeout(timer);
      resolve();
    };
    const onResponse = (response: HttpResponse): void => {
      response.discard(finish);
      resolve();
    };
    const abort = http.send(request, onResponse, finish);
    const timer = setTimeout(abort, timeoutMs).unref();
  });
}
