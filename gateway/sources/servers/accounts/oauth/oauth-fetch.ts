import type { FetchLike } from '@modelcontextprotocol/client';
import { GatewayError } from '../../../../kernel/errors.js';
import { describeDuration } from '../../../../kernel/timing.js';
import { IMPLEMENTATION } from '../../../../kernel/version.js';
import { readText } from '../../transports/http-bodies.js';
import type { Sender } from '../../transports/http-client.js';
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
  return (address, init = {}) =>
    new Promise((resolve, reject) => {
      const url = new URL(address);
      // The SDK ignores any failure but a TypeError, and would go on to guess other addresses.
      const fail = (cause: GatewayError): void => {
        clearTimeout(timer);
        reject(new TypeError('The request failed.', { cause }));
      };
      const timer = setTimeout(() => {
        fail(new GatewayError('upstream_timeout', `There was no answer in ${describeDuration(timeoutMs)}.`));
        abort();
      }, timeoutMs);
      const onResponse = (response: HttpResponse): void => {
        const onText = (text: string): void => {
          clearTimeout(timer);
          resolve(toResponse(response, text));
        };
        const tooLarge = new GatewayError('upstream_failed', `An answer is larger than ${MAX_BYTES} bytes.`);
        readText(response, MAX_BYTES, onText, (error) => fail(error.code === 'upstream_failed' ? tooLarge : error));
      };
      const headers = Object.fromEntries(new Headers(init.headers));
      const abort = http.send(
        {
          url,
          method: init.method === 'POST' ? 'POST' : 'GET',
          headers: { accept: 'application/json', 'user-agent': `toolbay/${IMPLEMENTATION.version}`, ...headers },
          privateHeaders: {},
          body: init.body?.toString(),
          keepsRedirects: true,
        },
        onResponse,
        fail,
      );
    });
}
