import type { ContextInfo } from '../../../core/context-wire.js';
import type { Tool } from '../../../core/create-tool.js';
import type { ModelInfo } from '../../../core/llm-wire.js';
import { Semaphore } from '../../../core/queue.js';
import type { CallerInfo } from '../../../core/wire.js';
import type { Host } from '../../agent/host-types.js';
import type { ModelFunction } from '../../agent/model/model.js';
import type { GatewayError } from '../../client/gateway-error.js';
import type { GatewayStore } from '../../state/gateway-store.js';
import type { ToolStore } from '../../state/tool-store.js';
import { Chats, type ChatsListener } from './chats.js';

/** Checks wait for each other, so one that hung would hold up every request. */
const CHECK_TIMEOUT_MS = 30_000;
const EXTENSIONS = { 'io.modelcontextprotocol/ui': { mimeTypes: ['text/html;profile=mcp-app'] } };

export interface ChatSessionOptions {
  store?: ToolStore;
  modelFunction?: ModelFunction;
  tools(): readonly Tool[];
  /** Who is signed in, according to the site. */
  user?: string;
  storageKey?: string;
  isEphemeral: boolean;
}

/** The element shows reminders itself, and its picker would show each a second time. */
function withoutReminders(store: ToolStore): ToolStore {
  const subscribe: ToolStore['subscribe'] = ({ reminder: _, ...handlers }) => store.subscribe(handlers);
  return Object.assign(Object.create(store), { subscribe });
}

/** The host and the chats of whoever is signed in. All of it is replaced when the user changes. */
export class ChatSession {
  /** Undefined until the user is known. */
  signedIn?: { host: Host; chats: Chats; caller?: CallerInfo; pickerStore?: ToolStore };
  model?: ModelInfo;
  contexts: readonly ContextInfo[] = [];
  /** Why the last check failed. */
  failure?: Error;
  readonly #options: ChatSessionOptions;
  readonly #listener: ChatsListener;
  readonly #checks = new Semaphore(1);
  #host?: Host;
  #owner?: string;
  #refreshing?: Promise<unknown>;
  #isClosed = false;

  constructor(options: ChatSessionOptions, listener: ChatsListener) {
    this.#options = options;
    this.#listener = listener;
  }

  /** Asks who the user is, since a cookie or a `getToken` can change users unnoticed. Resolves to its error, if any. */
  check(): Promise<Error | undefined> {
    return this.#enqueue(async () => (await this.#signIn()) && !this.model && void this.refresh());
  }

  /** Also reads the model, its budget and the contexts. Requests that come while one waits share it. */
  refresh(): Promise<unknown> {
    this.#refreshing ??= this.#enqueue(async () => {
      this.#refreshing = undefined;
      const host = await this.#signIn();
      const request = { signal: AbortSignal.timeout(CHECK_TIMEOUT_MS) };
      if (host)
        [this.model, this.contexts] = await Promise.all([host.describeModel(request), host.listContexts(request)]);
    });
    return this.#refreshing;
  }

  /** Gives the host the page's current tools. */
  updateTools(): void {
    try {
      this.#host?.page.setTools(this.#options.tools());
      if (!this.signedIn) void this.refresh();
    } catch (error) {
      this.#signOut();
      this.failure = error as Error;
    }
  }

  close(): void {
    this.#isClosed = true;
    this.#signOut();
  }

  async #enqueue(work: () => Promise<unknown>): Promise<Error | undefined> {
    const run = async (): Promise<Error | undefined> => {
      try {
        if (!this.#isClosed) await work();
        this.failure = undefined;
      } catch (error) {
        const { cause } = error as Error;
        this.failure = cause instanceof Error && cause.name === 'GatewayError' ? cause : (error as Error);
        if ((this.failure as GatewayError).status === 401) this.#signOut();
      }
      if (!this.#isClosed) this.#listener.change();
      return this.failure;
    };
    // In a later microtask, so that `refresh` has stored its promise and the calls of one update share it.
    await Promise.resolve();
    return this.#checks.run(run);
  }

  async #signIn(): Promise<Host | undefined> {
    const { store, modelFunction, tools, user, storageKey, isEphemeral } = this.#options;
    // The MCP SDK is most of the element's weight, so the element is rendered before the SDK has loaded.
    const { createHost } = await import('../../agent/index.js');
    if (this.#isClosed) return undefined;
    this.#host ??= createHost({ store, modelFunction, tools: tools(), extensions: EXTENSIONS });
    const host = this.#host;
    const caller = await host.describeCaller({ signal: AbortSignal.timeout(CHECK_TIMEOUT_MS) });
    const gateway = (store as Partial<GatewayStore> | undefined)?.options?.gateway;
    const owner = JSON.stringify([gateway, caller?.org, caller?.user, user, storageKey]);
    if (this.signedIn && owner === this.#owner) {
      this.signedIn.caller = caller;
      return host;
    }
    if (this.signedIn) {
      // A new host too: its trace and what was always allowed are the last user's.
      this.#signOut();
      this.#listener.change();
      return this.#signIn();
    }
    // A client from `toolbay/client` has a user whom the host cannot name.
    const isUnknown = !caller && user === undefined && !!store && 'callTool' in store;
    const chats = new Chats(host, isEphemeral || isUnknown ? undefined : owner, this.#listener);
    await chats.load();
    if (this.#isClosed) return void chats.close();
    host.on('list', (list) => list === 'tools' && this.refresh());
    this.#owner = owner;
    this.signedIn = { host, chats, caller, pickerStore: host.store && withoutReminders(host.store) };
    return host;
  }

  #signOut(): void {
    this.signedIn?.chats.close();
    void this.#host?.close();
    this.signedIn = this.#host = this.model = undefined;
    this.contexts = [];
  }
}
