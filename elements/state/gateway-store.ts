import type { ChoicesEvent } from '../../core/wire.js';
import { type EventHandlers, type Subscription, subscribe } from '../client/event-stream.js';
import { type GatewayError, localError } from '../client/gateway-error.js';
import { type ClientOptions, createTransport, type GetToken, gatewayUrl, type Transport } from '../client/transport.js';
import type { ToolStore } from './tool-store.js';

const WRITE_TIMEOUT_MS = 20_000;
/** A stream ends when a token expires or a proxy times out. If it reconnects this soon, no error is shown. */
const RECONNECT_GRACE_MS = 3000;
const HIDDEN_GRACE_MS = 5000;

export type GatewayOptions = Pick<ClientOptions, 'token' | 'getToken' | 'profile'> & { gateway: string };

export interface GatewayStore extends ToolStore {
  readonly options: GatewayOptions;
  readonly transport: Transport;
  /** The name of the BroadcastChannel on which this user's tabs learn of each other. */
  channelName(): Promise<string>;
  /** Takes over a new `getToken` if it signs in the same user. A framework may make one at every render. */
  adopt(getToken: GetToken): Promise<boolean>;
}

const inUse = new Set<GatewayStore>();

/** To a script, a CORS refusal looks like a network error. `/api/health` allows every origin, so it tells them apart. */
async function diagnoseFailure(error: Error, gateway: string): Promise<Error> {
  if ((error as GatewayError).status !== 0 || gateway.startsWith(`${location.origin}/`)) return error;
  const health = await fetch(`${gateway}api/health`).catch(() => undefined);
  return health?.ok ? localError(403, 'unlisted_origin', error.message) : error;
}

/**
 * Over HTTP/1.1 a browser has six connections to a host for all its tabs. So a picker has a stream of its own only
 * until it hears of another tab, or of a page that shares its tools. Then it loads what lets them share one.
 */
function follow(store: GatewayStore, handlers: EventHandlers): Subscription {
  let isClosed = false;
  let channel: BroadcastChannel | undefined;
  let stream = subscribe(store.transport, {
    ...handlers,
    async open() {
      handlers.open?.();
      const place = await store.channelName();
      if (isClosed || channel) return;
      channel = new BroadcastChannel(place);
      channel.onmessage = switchToSharedStream;
      channel.postMessage(0);
    },
  });
  function disconnect(): void {
    channel?.close();
    stream.close();
  }
  async function switchToSharedStream(): Promise<void> {
    // Disconnect first, or there might be no connection left to load the module with.
    disconnect();
    const module = await import('../tabs/shared-stream.js').catch(() => undefined);
    if (!isClosed) stream = module ? new module.SharedStream(store, handlers) : subscribe(store.transport, handlers);
  }
  return {
    retry: () => stream.retry(),
    close() {
      isClosed = true;
      disconnect();
    },
  };
}

/** A hidden tab stops listening, so that a reminder waits until it can be seen. */
function followWhileVisible(store: GatewayStore, handlers: EventHandlers): Subscription {
  const listening = new AbortController();
  let stream: Subscription | undefined = follow(store, handlers);
  let timer: ReturnType<typeof setTimeout> | undefined;
  const retry = (): void => stream?.retry();
  const pause = (): void => {
    clearTimeout(timer);
    stream?.close();
    stream = undefined;
  };
  const followVisibility = (): void => {
    clearTimeout(timer);
    if (document.hidden) timer = setTimeout(pause, HIDDEN_GRACE_MS);
    else stream ??= follow(store, handlers);
  };
  document.addEventListener('visibilitychange', followVisibility, listening);
  addEventListener('online', retry, listening);
  followVisibility();
  return {
    retry,
    close() {
      listening.abort();
      pause();
    },
  };
}

/** A JWT's subject, unchecked: it only tells two of the page's own tokens apart. Any other token stands for itself. */
function userOf(token = ''): string {
  try {
    return JSON.parse(atob((token.split('.')[1] ?? '').replace(/-/g, '+').replace(/_/g, '/'))).sub ?? token;
  } catch {
    return token;
  }
}

function createGatewayStore(options: GatewayOptions): GatewayStore {
  let token: ReturnType<GetToken> = options.token;
  const getAndRememberToken: GetToken = (request) => {
    token = options.getToken?.(request);
    return token;
  };
  const transport = createTransport({ ...options, getToken: options.getToken && getAndRememberToken });
  const group = (id: string): string => `groups/${encodeURIComponent(id)}`;
  const write = (method: string, path: string, body: unknown): Promise<ChoicesEvent> =>
    transport.json(path, { method, body, signal: AbortSignal.timeout(WRITE_TIMEOUT_MS) });

  const store: GatewayStore = {
    options,
    transport,
    channelName: async () => `toolbay ${options.gateway} ${userOf(await token)}`,
    async adopt(getToken) {
      const [before, after] = await Promise.all([token, getToken({ refresh: false })]);
      if (userOf(before) !== userOf(after)) return false;
      options.getToken = getToken;
      return true;
    },
    listTools: () => transport.json('tools'),
    getGroup: (id) => transport.json(group(id)),
    setGroup: (id, enabled) => write('PATCH', group(id), { enabled }),
    setGroupTools: (id, tools) => write('PATCH', group(id), { tools }),
    setMode: (mode) => write('PUT', 'mode', { mode }),
    subscribe(handlers) {
      let wasOpen = false;
      let grace: ReturnType<typeof setTimeout> | undefined;
      const stream = followWhileVisible(store, {
        ...handlers,
        open() {
          wasOpen = true;
          clearTimeout(grace);
          grace = undefined;
          handlers.open?.();
        },
        async error(error) {
          if (grace) {
            clearTimeout(grace);
            handlers.error?.(error);
          } else if (wasOpen) grace = setTimeout(() => handlers.error?.(error), RECONNECT_GRACE_MS);
          if (wasOpen) return;
          const explained = await diagnoseFailure(error, options.gateway);
          if (!wasOpen) handlers.error?.(explained);
        },
      });
      inUse.add(store);
      return {
        retry: stream.retry,
        close() {
          clearTimeout(grace);
          inUse.delete(store);
          stream.close();
        },
      };
    },
  };
  return store;
}

/** A store that only reports an error. It never opens, so none of its other methods is called. */
function failedStore(error: Error): ToolStore {
  return {
    subscribe(handlers) {
      queueMicrotask(() => handlers.error?.(error));
      return { retry() {}, close() {} };
    },
  } as ToolStore;
}

/** Elements that name the same gateway, user and profile share one store, and so one connection. */
export function gatewayStore({ gateway, token, getToken, profile }: GatewayOptions): ToolStore {
  let address: string;
  try {
    address = gatewayUrl(gateway).href;
  } catch (error) {
    return failedStore(error as Error);
  }
  const shared = [...inUse].find(
    ({ options }) =>
      options.gateway === address &&
      options.token === token &&
      options.getToken === getToken &&
      options.profile === profile,
  );
  return shared ?? createGatewayStore({ gateway: address, token, getToken, profile });
}
