import type { ReactiveController, ReactiveElement } from 'lit';
import type { Tool } from '../../core/create-tool.js';
import { SharedPage } from '../page/bridge/shared-page.js';
import type { GatewayStore } from '../state/gateway-store.js';
import type { ToolStore } from '../state/tool-store.js';
import type { ToolbayController } from './toolbay-controller.js';

export interface SharingHost extends ReactiveElement {
  sharePage: boolean;
  pageTools?: readonly Tool[];
}

/** Shares the page while its host has `share-page`, with the host's gateway, user, theme and strings. */
export class SharingController implements ReactiveController {
  readonly #host: SharingHost;
  readonly #toolbay: Pick<ToolbayController<never>, 'catalog' | 'strings'>;
  #store?: ToolStore;
  #tools: SharingHost['pageTools'];
  #page?: SharedPage;

  constructor(host: SharingHost, toolbay: Pick<ToolbayController<never>, 'catalog' | 'strings'>) {
    this.#host = host;
    this.#toolbay = toolbay;
    host.addController(this);
    host.requestUpdate();
  }

  hostUpdated(): void {
    const { sharePage, isConnected, pageTools } = this.#host;
    const store = sharePage && isConnected ? this.#toolbay.catalog?.store : undefined;
    const hasNewTools = pageTools !== this.#tools;
    this.#tools = pageTools;
    if (store !== this.#store) this.#share(store);
    else if (hasNewTools) this.#page?.setTools(pageTools ?? []);
  }

  hostDisconnected(): void {
    // Not at once: an element that is being moved comes straight back.
    setTimeout(() => this.#host.isConnected || this.#share(undefined));
  }

  #share(store: ToolStore | undefined): void {
    this.#page?.close();
    this.#page = undefined;
    this.#store = store;
    if (!store) return;
    if (!('transport' in store)) return void console.warn('Toolbay: share-page needs the address of a gateway.');
    const notice = { owner: this.#host, strings: () => this.#toolbay.strings };
    this.#page = new SharedPage(store as GatewayStore, { tools: this.#tools }, notice);
  }
}
