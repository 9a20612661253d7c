import type { Mode, Subscription } from 'toolbay/client';
import type { ToolStore } from 'toolbay/elements';
import { type Disposable, type Uri, type Webview, type WebviewView, type WebviewViewProvider, window } from 'vscode';
import { Peer, toFailure } from '../peer.js';
import { readPage, showPage } from './webview-page.js';

const EVENTS = ['open', 'catalog', 'choices', 'group', 'reminder'];

/** A view with the picker. Its store stays here, so the page needs no network and sees no token. */
export class PickerView implements WebviewViewProvider {
  readonly #registration: Disposable;
  #webview?: Webview;
  #subscription?: Subscription;

  /** `store` is asked at each use. What it throws, the picker shows. */
  constructor(
    id: string,
    private readonly page: Uri,
    private readonly store: () => ToolStore,
  ) {
    const webviewOptions = { retainContextWhenHidden: true };
    this.#registration = window.registerWebviewViewProvider(id, this, { webviewOptions });
  }

  resolveWebviewView(view: WebviewView): void {
    const { webview } = view;
    const peer: Peer = new Peer((message) => webview.postMessage(message), {
      subscribe: () => this.#subscribe((name, data) => peer.notify('event', { name, data })),
      listTools: () => this.store().listTools(),
      getGroup: (id: string) => this.store().getGroup(id),
      setGroup: ([id, enabled]: [string, boolean]) => this.store().setGroup(id, enabled),
      setGroupTools: ([id, tools]: [string, Record<string, boolean>]) => this.store().setGroupTools(id, tools),
      setMode: (mode: Mode) => this.store().setMode(mode),
    });
    webview.onDidReceiveMessage((message) => peer.receive(message));
    view.onDidDispose(() => this.#detach());
    this.#webview = webview;
    this.reload();
  }

  /** Starts the picker afresh, for another store. The editor loads the page again because its nonce is new. */
  reload(): void {
    this.#subscription?.close();
    if (this.#webview) showPage(this.#webview, readPage(this.page), this.page);
  }

  dispose(): void {
    this.#registration.dispose();
    this.#detach();
  }

  #detach(): void {
    this.#subscription?.close();
    this.#webview = undefined;
  }

  #subscribe(pass: (name: string, data: unknown) => void): void {
    this.#subscription?.close();
    this.#subscription = this.store().subscribe({
      ...Object.fromEntries(EVENTS.map((name) => [name, (data: unknown) => pass(name, data)])),
      error: (error) => pass('error', toFailure(error)),
    });
  }
}
