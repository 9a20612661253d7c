import type { Tool } from '../../../core/create-tool.js';
import { EXTENSION, PAGE_LIMITS, type PageEvents, PUBLISHER_HEADER } from '../../../core/page-wire.js';
import type { CallerInfo } from '../../../core/wire.js';
import { type EventHandlers, type Subscription, subscribe } from '../../client/event-stream.js';
import { type ClientOptions, createTransport, type Transport } from '../../client/transport.js';
import { Outbox } from '../../tabs/outbox.js';
import type { StreamHandlers } from '../../tabs/stream-member.js';
import type { PageCall } from './call-runner.js';
import { ExtensionTab, type TabContent } from './extension-tab.js';
import { checkTools } from './given-tools.js';

/** The key of the built-ins among the sites' origins. */
const BUILTINS = '';

export interface ExtensionOptions extends Pick<ClientOptions, 'gateway' | 'token' | 'getToken' | 'fetch'> {
  /** From `createTool`. They become built-ins of this user's, with their categories, modes and gates. */
  tools?: readonly Tool[];
  /** The catalog's events, such as `reminder`, on the same stream. An `approval` handler does not count as an open page. */
  events?: Omit<EventHandlers, 'open' | 'error'>;
  /** Called when a call starts, makes progress and ends. */
  showCall?(call: PageCall): void;
  /** The gateway has listed the built-ins, or with `site` that site's tools. `warnings` say what it left out. */
  onListed?(listing: { user: string; warnings: string[] }, site?: string): void;
  /** Called when something cannot be shared; the bridge keeps trying. `site` is set when it concerns only that site. */
  onError?(error: Error, site?: string): void;
}

/** A page whose tools are shared for it. They are listed under the origin of `url`. */
export interface SharedSite {
  url: string;
  tools: readonly Tool[];
}

export interface ExtensionConnection {
  /** Replaces the built-ins, and asks their gates again. */
  setTools(tools: readonly Tool[]): void;
  /** Replaces the sites, one for each origin. A call that is running in one that goes may finish. */
  setSites(sites: readonly SharedSite[]): void;
  /** The user is here now. Of their extensions that have one tool, the last to say so answers. */
  noteFocus(): void;
  /** Cuts short the wait before the next try to connect. */
  retry(): void;
  /** Takes every tool out of the catalog, and cancels the calls. */
  close(): void;
}

class Extension implements ExtensionConnection {
  readonly #options: ExtensionOptions;
  readonly #transport: Transport;
  readonly #outbox: Outbox;
  readonly #stream: Subscription;
  /** By origin. */
  readonly #current = new Map<string, ExtensionTab>();
  /** By id. It includes withdrawn tabs whose calls are still running. */
  readonly #tabs = new Map<string, ExtensionTab>();
  #tools: readonly Tool[];
  #sites: readonly SharedSite[] = [];
  #focusedAt = Date.now();
  #caller?: CallerInfo;
  #connection?: string;

  constructor(options: ExtensionOptions) {
    const { gateway, token, getToken, fetch, tools = [], events } = options;
    const transport = createTransport({ gateway, token, getToken, fetch, headers: { [PUBLISHER_HEADER]: EXTENSION } });
    this.#options = options;
    this.#tools = checkTools(tools);
    this.#transport = transport;
    this.#outbox = new Outbox(transport, (error) => options.onError?.(error));
    const send: Transport['send'] = async (_path, request) => {
      const caller = await transport.json<CallerInfo>('me', { signal: request?.signal });
      if (caller.fingerprint !== this.#caller?.fingerprint) this.#leave();
      this.#caller = caller;
      const path = events?.approval ? 'pages?approvals=watch' : 'pages';
      return transport.send(path, { ...request, method: 'POST', body: { events: events !== undefined } });
    };
    const handlers: StreamHandlers = {
      ...events,
      connected: (connected) => this.#handleConnected(connected),
      call: (call) => this.#tabs.get(call.tab)?.runner.run(call),
      cancel: ({ id, tab }) => this.#tabs.get(tab)?.runner.cancel(id),
      error: (error) => {
        this.#setConnection(undefined);
        options.onError?.(error);
      },
    };
    this.#stream = subscribe({ ...transport, send }, handlers);
  }

  setTools(tools: readonly Tool[]): void {
    this.#tools = checkTools(tools);
    this.#report();
  }

  setSites(sites: readonly SharedSite[]): void {
    this.#sites = sites.map(({ url, tools }) => ({ url: new URL(url).href, tools: checkTools(tools) }));
    this.#report();
  }

  noteFocus(): void {
    this.#focusedAt = Date.now();
    this.#report();
  }

  retry(): void {
    this.#stream.retry();
  }

  close(): void {
    this.#stream.close();
    this.#leave();
  }

  #handleConnected({ connection, maxBytes }: PageEvents['connected']): void {
    this.#outbox.maxBytes = maxBytes;
    this.#setConnection(connection);
    this.#report();
  }

  #setConnection(connection: string | undefined): void {
    this.#connection = connection;
    for (const { reporter } of this.#tabs.values()) reporter.setConnection(connection);
  }

  #leave(): void {
    this.#caller = undefined;
    this.#setConnection(undefined);
    for (const tab of this.#tabs.values()) tab.leave();
    this.#current.clear();
  }

  #report(): void {
    const caller = this.#caller;
    if (!caller) return;
    const focusedAt = this.#focusedAt;
    const contents = new Map<string, TabContent>([[BUILTINS, { builtin: true, focusedAt, tools: this.#tools }]]);
    for (const { url, tools } of this.#sites) {
      contents.set(new URL(url).origin, { url: url.slice(0, PAGE_LIMITS.urlLength), focusedAt, tools });
    }
    for (const [key, tab] of this.#current) {
      if (contents.has(key)) continue;
      this.#current.delete(key);
      tab.withdraw();
    }
    for (const [key, content] of contents) {
      if (this.#current.has(key)) this.#current.get(key)?.replace(content);
      else this.#open(key, content, caller);
    }
  }

  #open(key: string, content: TabContent, { user, org, roles }: CallerInfo): void {
    const { showCall, onListed, onError } = this.#options;
    const tab: ExtensionTab = new ExtensionTab(content, {
      transport: this.#transport,
      outbox: this.#outbox,
      caller: { user, org, roles },
      show: showCall,
      accepted: (warnings) => this.#connection && onListed?.({ user, warnings }, key || undefined),
      refused: (error) => onError?.(error, key || undefined),
      left: () => this.#tabs.delete(tab.id),
    });
    this.#current.set(key, tab);
    this.#tabs.set(tab.id, tab);
    tab.reporter.setConnection(this.#connection);
  }
}

/**
 * Provides built-in tools to one user, and shares other sites' tools for them, all on one stream. It needs no
 * document, so it runs in a service worker and in Node. The caller needs `read`, `publish` and `extension`.
 */
export function connectExtension(options: ExtensionOptions): ExtensionConnection {
  if (!options?.gateway) throw new TypeError('connectExtension needs "gateway", the address of a Toolbay gateway.');
  return new Extension(options);
}
