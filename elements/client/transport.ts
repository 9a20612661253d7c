import { GatewayError, localError } from './gateway-error.js';

/** `refresh` is true when the gateway has just refused the token that it gave before. */
export type GetToken = (request: { refresh: boolean }) => string | undefined | Promise<string | undefined>;

export interface ClientOptions {
  /** The gateway's address, with any sub-path. In a browser it may be relative to the page. */
  gateway: string | URL;
  /** A JWT or a personal token. With neither this nor `getToken`, same-origin cookies sign the user in. */
  token?: string;
  /** Asked before the first request, and again after a 401. */
  getToken?: GetToken;
  fetch?: (url: string, init: RequestInit) => Response | Promise<Response>;
  /** Sent with every request. */
  headers?: Record<string, string>;
  /** Contexts whose tools are listed and can be called. */
  context?: string | readonly string[];
  /** Pins a profile. Without one, the client follows the user's active profile. */
  profile?: string;
}

export interface RequestOptions {
  method?: string;
  body?: unknown;
  headers?: Record<string, string>;
  signal?: AbortSignal;
  /** Lets the request outlive its page. */
  keepalive?: boolean;
}

/** Authenticated requests to one gateway. Paths are relative to its `/api/`. */
export interface Transport {
  /** Resolves to a success or a 304, and throws anything else. */
  send(path: string, request?: RequestOptions): Promise<Response>;
  json<T>(path: string, request?: RequestOptions): Promise<T>;
}

/** The gateway's address in full, ending in a slash so that paths resolve under it. */
export function gatewayUrl(gateway: string | URL): URL {
  const page = globalThis.document?.baseURI ?? globalThis.location?.href;
  const url = URL.canParse(gateway, page) ? new URL(gateway, page) : undefined;
  // "localhost:8420" is a URL too, of the scheme "localhost".
  if (!url?.protocol.startsWith('http')) throw new Error(`“${gateway}” is not a gateway’s http(s) address.`);
  return new URL(url.pathname.replace(/\/?$/, '/').replace(/^\/+/, '/'), url);
}

function notTheGateway(response: Response): GatewayError {
  const detail = `${response.url || 'The server'} answered ${response.status}, but not as a Toolbay gateway does.`;
  return localError(response.status, 'bad_response', detail);
}

export async function readJson<T>(response: Response): Promise<T> {
  try {
    return await response.json();
  } catch (error) {
    throw error instanceof SyntaxError ? notTheGateway(response) : error;
  }
}

export function createTransport(options: ClientOptions): Transport {
  const { getToken, profile, context = [] } = options;
  const base = gatewayUrl(options.gateway);
  let token: Promise<string | undefined> | undefined = options.token ? Promise.resolve(options.token) : undefined;

  function askForToken(refresh: boolean): Promise<string | undefined> {
    const asked = (async () => getToken?.({ refresh }))();
    // A failure is not kept, so the next request asks again.
    asked.catch(() => {
      if (token === asked) token = undefined;
    });
    token = asked;
    return asked;
  }

  async function attempt(url: URL, { body, headers, ...init }: RequestOptions, bearer?: string): Promise<Response> {
    try {
      return await (options.fetch ?? fetch)(url.href, {
        ...init,
        body: JSON.stringify(body),
        headers: {
          ...options.headers,
          ...(bearer && { authorization: `Bearer ${bearer}` }),
          ...(body !== undefined && { 'content-type': 'application/json' }),
          ...headers,
        },
      });
    } catch (cause) {
      init.signal?.throwIfAborted();
      throw localError(0, 'unreachable', `The gateway at ${base} cannot be reached.`, cause);
    }
  }

  async function send(path: string, request: RequestOptions = {}): Promise<Response> {
    const url = new URL(`api/${path}`, base);
    if (path.startsWith('tools')) for (const name of [context].flat()) url.searchParams.append('context', name);
    if (profile !== undefined) url.searchParams.set('profile', profile);
    const used = token ?? askForToken(false);
    let response = await attempt(url, request, await used);
    if (response.status === 401 && getToken) {
      void response.body?.cancel();
      // Requests that are refused together share one new token.
      response = await attempt(url, request, await (token && token !== used ? token : askForToken(true)));
    }
    if (response.ok || response.status === 304) return response;
    const problem = await readJson<GatewayError['problem'] | null>(response);
    throw typeof problem?.code === 'string' ? new GatewayError(problem) : notTheGateway(response);
  }

  return { send, json: async (path, request) => readJson(await send(path, request)) };
}
