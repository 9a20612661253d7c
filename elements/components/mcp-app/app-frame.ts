import { isJsonObject, type JsonObject } from '../../../core/json.js';
import type { AppResource } from './app-server.js';

const MAX_MESSAGE_LENGTH = 4_000_000;
const MAX_OPEN_REQUESTS = 16;
const TEARDOWN_MS = 2000;
const TEARDOWN_ID = 'teardown';

/** A JSON-RPC error with a code of its own. */
export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

export interface FrameListener {
  onRequest(method: string, params: JsonObject, signal: AbortSignal): JsonObject | Promise<JsonObject>;
  onNotification(method: string, params: JsonObject): void;
}

/** `postMessage` carries more than JSON does, such as cycles and ports. */
function paramsOf({ params = {} }: JsonObject): JsonObject {
  const text = JSON.stringify(params);
  if (text.length > MAX_MESSAGE_LENGTH)
    throw new RpcError(-32602, `A message may have ${MAX_MESSAGE_LENGTH} characters.`);
  const copy: unknown = JSON.parse(text);
  if (!isJsonObject(copy)) throw new RpcError(-32602, '"params" must be an object.');
  return copy;
}

/** The sandbox's frame, and JSON-RPC with the app inside it. */
export class AppFrame {
  readonly element = document.createElement('iframe');
  isSandboxReady = false;
  /** Until then the app is sent nothing but answers. */
  isInitialized = false;
  readonly #resource: AppResource;
  readonly #listener: FrameListener;
  readonly #lifetime = new AbortController();
  readonly #requests = new Map<unknown, AbortController>();
  #closing?: Promise<void>;

  constructor(resource: AppResource, listener: FrameListener) {
    this.#resource = resource;
    this.#listener = listener;
    // The gateway's header says the same. Either is enough to leave the frame without an origin.
    this.element.setAttribute('sandbox', 'allow-scripts allow-forms');
    this.element.referrerPolicy = 'no-referrer';
    if (resource.permissions.clipboardWrite) this.element.allow = 'clipboard-write *';
    this.element.src = resource.sandboxUrl.href;
    addEventListener('message', (event) => this.#receive(event), { signal: this.#lifetime.signal });
  }

  notify(method: string, params: object): void {
    if (this.isInitialized) this.#post({ method, params });
  }

  /** Gives the app a moment to save its work, during which its calls are still answered. */
  close(): Promise<void> {
    this.#closing ??= new Promise((resolve) => {
      if (this.#lifetime.signal.aborted) return resolve();
      this.#lifetime.signal.addEventListener('abort', () => resolve());
      if (!this.isInitialized || !this.element.isConnected) return this.#end();
      this.#moveAside();
      this.#post({ id: TEARDOWN_ID, method: 'ui/resource-teardown', params: {} });
      setTimeout(() => this.#end(), TEARDOWN_MS);
    });
    return this.#closing;
  }

  /** A frame unloads when its parent is removed. Where the browser can move it without a reload, the parent need not wait. */
  #moveAside(): void {
    this.element.style.display = 'none';
    const body = document.body as { moveBefore?(node: Node, before: null): void };
    body.moveBefore?.(this.element, null);
  }

  #end(): void {
    this.#lifetime.abort();
    for (const request of this.#requests.values()) request.abort();
    this.element.remove();
  }

  #post(message: object): void {
    this.element.contentWindow?.postMessage({ jsonrpc: '2.0', ...message }, '*');
  }

  #receive({ source, origin, data }: MessageEvent): void {
    if (!source || source !== this.element.contentWindow || origin !== 'null') return;
    if (!isJsonObject(data) || data.jsonrpc !== '2.0') return;
    const { id, method } = data;
    if (typeof method !== 'string') {
      if (id === TEARDOWN_ID && this.#closing) this.#end();
    } else if (typeof id === 'string' || typeof id === 'number') void this.#handleRequest(id, method, data);
    else this.#handleNotification(method, data);
  }

  #handleNotification(method: string, message: JsonObject): void {
    let params: JsonObject;
    try {
      params = paramsOf(message);
    } catch {
      return;
    }
    if (method === 'ui/notifications/sandbox-proxy-ready') {
      const { html, csp, permissions } = this.#resource;
      this.isSandboxReady = true;
      this.#post({ method: 'ui/notifications/sandbox-resource-ready', params: { html, csp, permissions } });
    }
    if (method === 'notifications/cancelled') this.#requests.get(params.requestId)?.abort();
    if (method === 'ui/notifications/initialized') this.isInitialized = true;
    this.#listener.onNotification(method, params);
  }

  async #handleRequest(id: string | number, method: string, message: JsonObject): Promise<void> {
    if (this.#requests.size >= MAX_OPEN_REQUESTS || this.#requests.has(id)) {
      const message = `An app may have ${MAX_OPEN_REQUESTS} requests open, each with an id of its own.`;
      return this.#post({ id, error: { code: -32000, message } });
    }
    const request = new AbortController();
    this.#requests.set(id, request);
    let reply: object;
    try {
      reply = { result: await this.#listener.onRequest(method, paramsOf(message), request.signal) };
    } catch (error) {
      reply = { error: { code: error instanceof RpcError ? error.code : -32000, message: (error as Error).message } };
    }
    this.#requests.delete(id);
    if (!request.signal.aborted) this.#post({ id, ...reply });
  }
}
