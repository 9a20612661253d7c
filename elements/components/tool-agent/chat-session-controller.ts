import type { ReactiveController, ReactiveElement } from 'lit';
import type { Tool } from '../../../core/create-tool.js';
import type { ModelFunction } from '../../agent/model/model.js';
import type { LiveCatalog } from '../../state/live-catalog.js';
import { ChatSession } from './chat-session.js';
import type { ChatsListener } from './chats.js';

export interface SessionHost extends ReactiveElement {
  pageTools?: readonly Tool[];
  modelFunction?: ModelFunction;
  user?: string;
  storageKey?: string;
  ephemeral: boolean;
}

const same = (a: readonly unknown[], b: readonly unknown[]): boolean =>
  a.length === b.length && a.every((value, index) => value === b[index]);

/** When either of these changes, the user or the contexts may have changed too. */
export function connectionStateOf(catalog: LiveCatalog | undefined): unknown[] {
  return [catalog?.groups, catalog?.failure];
}

/** Keeps a session that fits its element's properties, for as long as the element is in the page. */
export class ChatSessionController implements ReactiveController {
  session?: ChatSession;
  readonly #host: SessionHost;
  readonly #toolbay: { catalog?: LiveCatalog };
  readonly #listener: ChatsListener;
  #inputs: unknown[] = [];
  #connectionState: unknown[] = [];
  #tools: readonly Tool[] = [];
  #listening?: AbortController;

  constructor(host: SessionHost, toolbay: { catalog?: LiveCatalog }, listener: ChatsListener) {
    this.#host = host;
    this.#toolbay = toolbay;
    this.#listener = listener;
    host.addController(this);
  }

  /** Waits for the first answer to who the user is. */
  async settle(): Promise<void> {
    await this.#host.updateComplete;
    if (!this.session?.signedIn) await this.session?.refresh();
  }

  hostConnected(): void {
    this.#listening = new AbortController();
    const { signal } = this.#listening;
    const flush = (): void => this.session?.signedIn?.chats.flush();
    const followVisibility = (): unknown => (document.hidden ? flush() : this.session?.refresh());
    document.addEventListener('visibilitychange', followVisibility, { signal });
    addEventListener('focus', () => this.session?.check(), { signal });
    addEventListener('pagehide', flush, { signal });
  }

  hostDisconnected(): void {
    this.#listening?.abort();
    // Not at once: an element that is being moved comes straight back.
    setTimeout(() => {
      if (this.#host.isConnected) return;
      this.session?.close();
      this.session = undefined;
      this.#inputs = [];
      this.#host.requestUpdate();
    });
  }

  hostUpdate(): void {
    if (!this.#host.isConnected) return;
    const { catalog } = this.#toolbay;
    const { user, storageKey, ephemeral, modelFunction, pageTools } = this.#host;
    const inputs = [catalog?.store, user, storageKey, ephemeral, !modelFunction];
    const tools = Array.isArray(pageTools) ? pageTools : [];
    const hasOtherTools = !same(tools, this.#tools);
    this.#tools = [...tools];
    if (!same(inputs, this.#inputs)) {
      this.#inputs = inputs;
      this.#open();
    } else if (hasOtherTools) this.session?.updateTools();
    const connectionState = connectionStateOf(catalog);
    if (!same(connectionState, this.#connectionState)) void this.session?.refresh();
    this.#connectionState = connectionState;
  }

  #open(): void {
    const host = this.#host;
    // Looked up at each use: a framework may make a new function at every render.
    const latest: ModelFunction = (...args) => (host.modelFunction as ModelFunction)(...args);
    const options = {
      store: this.#toolbay.catalog?.store,
      modelFunction: host.modelFunction && latest,
      tools: () => this.#tools,
      user: host.user,
      storageKey: host.storageKey,
      isEphemeral: host.ephemeral,
    };
    this.#connectionState = [];
    this.session?.close();
    this.session = new ChatSession(options, this.#listener);
  }
}
