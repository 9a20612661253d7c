import { html, nothing, type ReactiveElement } from 'lit';
import { escapeUnseen } from '../../../core/visible-text.js';
import { emit } from '../../events.js';
import { ClickGuard } from '../tool-approval/click-guard.js';
import type { Confirmation } from './app-requests.js';
import type { AppText } from './strings.js';

/** The words stay readable, but what could hide a second message among them does not. */
const revealed = (text: string): string =>
  text.replace(/[\u{e0000}-\u{e0fff}\u202a-\u202e\u2066-\u2069]/gu, escapeUnseen).replace(/\n\s*\n/g, '\n\n');

/** Asks the user about an app's links and messages, one at a time, so that none changes under a click. */
export class Confirmations {
  readonly #host: ReactiveElement;
  readonly #guard: ClickGuard;
  #open?: Confirmation & { settle(isDone: boolean): void };

  constructor(host: ReactiveElement) {
    this.#host = host;
    this.#guard = new ClickGuard(host, () => host.renderRoot.querySelector('.choices'));
  }

  /** Resolves to whether it was done. It stays open when the app stops waiting: people are slower than apps. */
  ask(confirmation: Confirmation): Promise<boolean> {
    if (this.#open) return Promise.resolve(false);
    return new Promise((settle) => {
      this.#open = { ...confirmation, settle };
      this.#guard.show(this.#open);
      this.#host.requestUpdate();
    });
  }

  end(isDone = false): void {
    if (!this.#open) return;
    const root = this.#host.shadowRoot;
    if (root?.activeElement?.closest('.offer')) root.querySelector('iframe')?.focus({ preventScroll: true });
    this.#open.settle(isDone);
    this.#open = undefined;
    this.#guard.show(undefined);
    this.#host.requestUpdate();
  }

  render(t: AppText): unknown {
    if (!this.#open) return nothing;
    const { kind, text } = this.#open;
    const guard = this.#guard;
    const isLink = kind === 'link';
    const accept = (click: MouseEvent): void => {
      if (!guard.accepts(click)) return;
      if (isLink && emit(this.#host, 'app-link', { url: text })) open(text, '_blank', 'noopener,noreferrer');
      this.end(isLink || emit(this.#host, 'app-message', { text }));
    };
    return html`<div class="offer" part="offer" role="group" aria-labelledby="wants">
      <strong id="wants">${t(isLink ? 'appWantsLink' : 'appWantsMessage')}</strong>
      <p dir=${isLink ? 'ltr' : 'auto'} tabindex="0">${revealed(text)}</p>
      <div class="choices" @pointerdown=${guard.begin} @keydown=${guard.begin}>
        <button class="button" @click=${() => this.end()}>${t('appDismiss')}</button>
        <button class="button primary" aria-disabled=${!guard.isReady} @click=${accept}>${t(isLink ? 'appOpenLink' : 'appSendMessage')}</button>
      </div>
    </div>`;
  }
}
