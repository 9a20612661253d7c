import http, { type ClientRequest, type IncomingMessage } from 'node:http';
import https from 'node:https';
import { urlToHttpOptions } from 'node:url';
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

/** A URL that has been checked and taken apart. */
interface Target extends Pick<http.RequestOptions, 'host' | 'port' | 'path'> {
  readonly isSecure: boolean;
  /** The headers that follow from the URL itself. */
  readonly ownHeaders: Record<string, string>;
}

/** Ends an exchange at any stage. */
export type Abort = () => void;

export type Sender = Pick<HttpClient, 'send'>;

/** Pooled connections to servers. It is `node:http` because `fetch` costs two thirds of a relay's speed. */
export class HttpClient {
  private readonly plain: http.Agent;
  private readonly secure: https.Agent;
  private readonly targets = new WeakMap<URL, Target>();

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

  /** Options and headers are given in the forms that `node:http` takes without converting them. */
  private start(request: HttpRequest, url: URL): ClientRequest {
    const { host, port, path, isSecure, ownHeaders } = this.targets.get(url) ?? this.addTarget(url);
    const { method, headers, privateHeaders, body } = request;
    const isTrusted = url === request.url || isSameServer(request.url, url);
    const list: string[] = [];
    for (const name in ownHeaders)
      if (!(isTrusted && name in privateHeaders)) list.push(name, ownHeaders[name] as string);
    if (isTrusted)
      for (const name in privateHeaders) if (!(name in headers)) list.push(name, privateHeaders[name] as string);
    for (const name in headers) list.push(name, headers[name] as string);
    if (method === 'POST') list.push('content-length', String(Buffer.byteLength(body ?? '')));
    const options = { host, port, path, method, headers: list as never, agent: isSecure ? this.secure : this.plain };
    return (isSecure ? https : http).request(options);
  }

  private addTarget(url: URL): Target {
    if (this.isGuarded) checkUrl(url);
    const { hostname: host, port, path, auth } = urlToHttpOptions(url);
    const login = auth ? { authorization: `Basic ${Buffer.from(auth).toString('base64')}` } : undefined;
    const target = { host, port, path, isSecure: url.protocol === 'https:', ownHeaders: { host: url.host, ...login } };
    this.targets.set(url, target);
    return target;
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
