import http, { type ClientRequest, type IncomingMessage } from 'node:http';
import https from 'node:https';
import { GatewayError } from '../../../errors.js';
import { checkUrl, lookUpPublicAddress } from '../address-guard.js';
import { explainNetworkError } from './http-failures.js';

const MAX_REDIRECTS = 5;
/** Under the five seconds after which many servers close an idle connection: a call sent just then is lost. */
const IDLE_CONNECTION_MS = 4000;

export interface HttpRequest {
  readonly method: 'GET' | 'POST' | 'DELETE';
  readonly url: URL;
  readonly headers: Record<string, string>;
  /** The configured headers, which may hold secrets: they go to `url`'s own origin only. */
  readonly privateHeaders: Record<string, string>;
  readonly body?: string;
  /** A redirect is handed back instead of being followed. */
  readonly keepsRedirects?: boolean;
}

/** Ends an exchange at any stage. */
export type Abort = () => void;

export type Sender = Pick<HttpClient, 'send'>;

/** Pooled connections to servers. It is `node:http` because `fetch` costs two thirds of a relay's speed. */
export class HttpClient {
  private readonly plain: http.Agent;
  private readonly secure: https.Agent;

  /** A guarded client reaches public addresses only. It shares no connection with an unguarded one. */
  constructor(private readonly isGuarded: boolean) {
    const options = { keepAlive: true, timeout: IDLE_CONNECTION_MS, ...(isGuarded && { lookup: lookUpPublicAddress }) };
    this.plain = new http.Agent(options);
    this.secure = new https.Agent(options);
  }

  send(
    request: HttpRequest,
    onResponse: (response: IncomingMessage) => void,
    onError: (error: GatewayError) => void,
  ): Abort {
    let current: ClientRequest | undefined;
    const fail = (error: unknown): void => onError(explainNetworkError(error));
    const go = (url: URL, redirects: number): void => {
      try {
        current = this.start(request, url).on('error', fail);
      } catch (error) {
        queueMicrotask(() => fail(error));
        return;
      }
      current.on('response', (response) => {
        const next = !request.keepsRedirects && redirectOf(response, url, request.method);
        if (!next) return onResponse(response);
        response.destroy();
        if (redirects < MAX_REDIRECTS) go(next, redirects + 1);
        else onError(new GatewayError('upstream_failed', `The server redirected more than ${MAX_REDIRECTS} times.`));
      });
      current.end(request.body);
    };
    go(request.url, 0);
    return () => current?.destroy();
  }

  close(): void {
    this.plain.destroy();
    this.secure.destroy();
  }

  private start(request: HttpRequest, url: URL): ClientRequest {
    if (this.isGuarded) checkUrl(url);
    const isTrusted = url === request.url || isSameServer(request.url, url);
    const headers = isTrusted ? { ...request.privateHeaders, ...request.headers } : request.headers;
    const isSecure = url.protocol === 'https:';
    const agent = isSecure ? this.secure : this.plain;
    return (isSecure ? https : http).request(url, { method: request.method, headers, agent });
  }
}

/** The same origin, or the same host moved from HTTP to HTTPS. */
function isSameServer(from: URL, to: URL): boolean {
  return from.origin === to.origin || (to.protocol === 'https:' && from.host === to.host);
}

/** A POST is repeated only where the status says that it has not been acted on. */
function redirectOf({ statusCode = 0, headers }: IncomingMessage, from: URL, method: string): URL | undefined {
  if (statusCode < 301 || statusCode > 308) return undefined;
  const follows = statusCode >= 307 || (method === 'GET' && statusCode <= 303);
  if (!follows || !headers.location || !URL.canParse(headers.location, from.href)) return undefined;
  const next = new URL(headers.location, from);
  return /^https?:$/.test(next.protocol) ? next : undefined;
}
