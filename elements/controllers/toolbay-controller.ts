import { ContextConsumer, ContextProvider } from '@lit/context';
import type { LitElement, ReactiveController, ReactiveElement } from 'lit';
import type { ChoiceChange, ChoicesEvent } from '../../core/wire.js';
import type { ConnectedElement } from '../connected-element.js';
import { emit } from '../events.js';
import { type ToolbayContext, toolbayContext } from '../state/context.js';
import { type GatewayStore, gatewayStore } from '../state/gateway-store.js';
import { ListView } from '../state/list-view.js';
import { catalogOf, type LiveCatalog } from '../state/live-catalog.js';
import type { ToolStore } from '../state/tool-store.js';
import { type Message, type Strings, translate, type Values } from '../strings/translate.js';

/** A host that has any of `ConnectedElement`'s properties, or `profile`, uses them in place of what it inherits. */
export interface ToolbayHost extends ReactiveElement, Omit<ConnectedElement, keyof LitElement> {
  profile?: string;
}

export interface ToolbayOptions {
  /** Hands the catalog and strings down to the elements inside, which share a search of their own. */
  provide?: boolean;
  /** What the element shows of the catalog and the view. It renders only when one of these changes. */
  watch?: () => unknown[];
}

const same = (a: unknown[], b: unknown[]): boolean => a.every((value, index) => value === b[index]);

/** Gives an element its catalog, its search and its strings, and renders it when they change. */
export class ToolbayController<Defaults extends Record<string, Message>> implements ReactiveController {
  /** Undefined when neither the element nor an ancestor names a gateway or a store. */
  catalog?: LiveCatalog;
  view = new ListView();
  /** The page's replacements. */
  strings?: Partial<Strings>;

  readonly #host: ToolbayHost;
  readonly #defaults: Defaults;
  readonly #watch: ToolbayOptions['watch'];
  readonly #provider?: ContextProvider<typeof toolbayContext>;
  #outer?: ToolbayContext;
  #lang = 'en';
  #connection: unknown[] = [];
  #ownCatalog?: LiveCatalog;
  #inputs: unknown[] = [];
  #watched: unknown[] = [];
  #unsubscribes: (() => void)[] = [];

  /** `defaults` are the element's English strings. */
  constructor(host: ToolbayHost, defaults: Defaults, { provide, watch }: ToolbayOptions = {}) {
    this.#host = host;
    this.#defaults = defaults;
    this.#watch = watch;
    new ContextConsumer(host, {
      context: toolbayContext,
      subscribe: true,
      callback: (outer) => {
        this.#outer = outer;
      },
    });
    if (provide) this.#provider = new ContextProvider(host, { context: toolbayContext });
    host.addController(this);
  }

  /** A string, or the page's replacement for it, with its placeholders filled. */
  readonly t = (key: keyof Defaults & string, values: Values = {}): string => {
    const replaced = this.strings?.[key as keyof Strings];
    return translate(replaced ?? this.#defaults[key] ?? key, values, this.#lang, replaced ? this.#lang : 'en');
  };

  /** The language of the page around the element, for `Intl`. */
  get lang(): string {
    return this.#lang;
  }

  /** Makes a change for the user, and tells them when it is refused. */
  change(change: ChoiceChange, save: (store: ToolStore) => Promise<ChoicesEvent>): void {
    const { view } = this;
    const element = this.#host;
    view.refuse();
    this.catalog?.change(change, save).catch((error: Error) => {
      if (emit(element, 'tools-error', { error })) view.refuse({ element, error });
    });
  }

  hostConnected(): void {
    this.#host.requestUpdate();
  }

  hostDisconnected(): void {
    for (const stop of this.#unsubscribes.splice(0)) stop();
    this.#outer = undefined;
    this.#inputs = [];
    this.#connection = [];
  }

  hostUpdate(): void {
    if (this.#host.isConnected) this.#resolve();
    this.#watched = this.#watch?.() ?? [];
  }

  #connect(): void {
    const host = this.#host;
    const { store } = host;
    const profile = host.profile || undefined;
    // An element that names only a profile pins it on the gateway that it inherits.
    const inherited = profile && !host.gateway && (this.#outer?.catalog?.store as GatewayStore | undefined)?.options;
    const { gateway, token, getToken } = inherited || host;
    const before = this.#connection;
    const connection = [getToken, gateway, token, store, profile];
    if (same(connection, before)) return;
    this.#connection = connection;
    const open = (): void => {
      const own =
        store ?? (gateway ? gatewayStore({ gateway, token: token || undefined, getToken, profile }) : undefined);
      this.#ownCatalog = own && catalogOf(own);
      host.requestUpdate();
    };
    const current = this.#ownCatalog?.store as Partial<GatewayStore> | undefined;
    if (getToken && before[0] && same([before[0], gateway, token, store, profile], before) && current?.adopt) {
      current
        .adopt(getToken)
        .catch(() => false)
        .then((adopted) => adopted || this.#connection !== connection || open());
    } else open();
  }

  /** The gateway sends a reminder once, so the first element that is notified shows it. */
  #showReminders(): void {
    const host = this.#host;
    for (const reminder of this.#ownCatalog?.reminders.splice(0) ?? []) {
      if (!emit(host, 'tools-reminder', { reminder })) continue;
      import('./reminder-notice.js').then((module) => module.showReminder(host, reminder, this.strings, this.#lang));
    }
  }

  #resolve(): void {
    const host = this.#host;
    const outer = this.#outer;
    this.#connect();
    const catalog = this.#ownCatalog ?? outer?.catalog;
    const view = (!this.#provider && outer?.view) || this.view;
    const lang = host.closest('[lang]')?.getAttribute('lang') || outer?.lang || document.documentElement.lang || 'en';
    const inputs = [catalog, view, lang, host.strings, outer?.strings];
    if (same(inputs, this.#inputs)) return;

    this.#inputs = inputs;
    this.catalog = catalog;
    this.view = view;
    this.#lang = lang;
    this.strings = { ...outer?.strings, ...host.strings };
    for (const stop of this.#unsubscribes.splice(0)) stop();
    const update = (): void => {
      this.#showReminders();
      if (!this.#watch || !same(this.#watch(), this.#watched)) host.requestUpdate();
    };
    this.#unsubscribes = [view.listen(update), ...(catalog ? [catalog.listen(update)] : [])];
    this.#provider?.setValue({ catalog, view, lang, strings: this.strings });
  }
}
