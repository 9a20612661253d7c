import { isSuccess } from './http-bodies.js';
import type { HttpRequest, Sender } from './http-client.js';
import { explainStatus } from './http-failures.js';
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

/** Sends a request and ignores the response's body. Rejects unless the status is a success. */
export function sendForStatus(http: Sender, request: HttpRequest, timeoutMs = POST_TIMEOUT_MS): Promise<void> {
  return new Promise((resolve, reject) => {
    const onResponse = (response: HttpResponse): void => {
      response.discard(() => clearTimeout(timer));
      if (isSuccess(response)) resolve();
      else reject(explainStatus(response));
    };
    const abort = http.send(request, onResponse, (error) => {
      clearTimeout(timer);
      reject(error);
    });
    const timer = setTimeout(abort, timeoutMs).unref();
  });
}
