import type { FetchLike } from '@modelcontextprotocol/client';
import { GatewayError } from '../../../../kernel/errors.js';
import { describeDuration, withTimeout } from '../../../../kernel/timing.js';
import { IMPLEMENTATION } from '../../../../kernel/version.js';
import { readText } from '../../transports/http-bodies.js';
import type { Abort, HttpRequest, Sender } from '../../transports/http-client.js';
import type { HttpResponse } from '../../transports/http-response.js';

const MAX_BYTES = 256 * 1024;
const LONGEST_WAIT_MS = 15_000;

function toResponse({ statusCode, headers }: HttpResponse, text: string): Response {
  const status = statusCode >= 200 && statusCode <= 599 ? statusCode : 502;
  const location = headers.get('location');
  const hasBody = ![204, 205, 304].includes(status);
  return new Response(hasBody ? text : null, { status, headers: location ? { location } : {} });
}

/**
 * A `fetch` for the SDK's OAuth functions, over a server's own client and so behind the same address guard. It follows
 * no redirect: the SDK follows those within an origin, each through here again.
 */
export function createOAuthFetch(http: Sender, connectTimeoutMs: number): FetchLike {
  const timeoutMs = Math.min(LONGEST_WAIT_MS, connectTimeoutMs);
  const tooLate = new GatewayError('upstream_timeout', `There was no answer in ${describeDuration(timeoutMs)}.`);
  const tooLarge = new GatewayError('upstream_failed', `An answer is larger than ${MAX_BYTES} bytes.`);
  return async (address, init = {}) => {
    const headers = Object.fromEntries(new Headers(init.headers));
    const request: HttpRequest = {
      url: new URL(address),
      method: init.method === 'POST' ? 'POST' : 'GET',
      headers: { accept: 'application/json', 'user-agent': `toolbay/${IMPLEMENTATION.version}`, ...headers },
      privateHeaders: {},
      body: init.body?.toString(),
      keepsRedirects: true,
    };
    let abort: Abort;
    const answer = new Promise<Response>((resolve, reject) => {
      const onError = (error: GatewayError): void => reject(error.code === 'upstream_failed' ? tooLarge : error);
      const onResponse = (response: HttpResponse): void =>
        readText(response, MAX_BYTES, (text) => resolve(toResponse(response, text)), onError);
      abort = http.send(request, onResponse, reject);
    });
    return withTimeout(answer, timeoutMs, () => tooLate).catch((cause: unknown) => {
      abort();
      // The SDK ignores any failure but a TypeError, and would go on to guess other addresses.
      throw new TypeError('The request failed.', { cause });
    });
  };
}
