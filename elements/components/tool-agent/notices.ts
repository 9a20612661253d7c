import { html, nothing, type ReactiveElement, type TemplateResult } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import type { Turn } from '../../agent/conversation.js';
import { CROSS, icon } from '../../theme/icons.js';
import type { Chat } from './chat.js';
import type { Chats } from './chats.js';
import type { AgentText } from './strings.js';
import { answerOf } from './turn-view.js';

const MAX_ANNOUNCED_LENGTH = 2000;

/** What the chat itself tells its user: a line above the composer, and words for a screen reader. */
export class Notices {
  readonly #host: ReactiveElement;
  readonly #t: AgentText;
  #line?: { text: string; undo?: () => void };
  /** An object, so that the same text can be announced twice. */
  #announcement = { text: '' };

  constructor(host: ReactiveElement, t: AgentText) {
    this.#host = host;
    this.#t = t;
  }

  show(text: string, undo?: () => void): void {
    this.#line = { text, undo };
    this.announce(text);
  }

  announce(text: string): void {
    this.#announcement = { text };
    this.#host.requestUpdate();
  }

  /** The announcement for a chat that is not shown starts with its name. */
  announceFor(chat: Chat, isShown: boolean, status: string): void {
    this.announce(isShown ? status : this.#t('agentNews', { name: chat.title, status }));
  }

  announceTurn(chat: Chat, isShown: boolean, turn: Turn): void {
    const t = this.#t;
    if (turn.status === 'running') return void this.announce(t('agentWorking'));
    const answer = isShown ? answerOf(turn).slice(0, MAX_ANNOUNCED_LENGTH) || t('agentSilent') : t('agentUnread');
    this.announceFor(chat, isShown, turn.error?.message ?? (turn.status === 'stopped' ? t('agentStopped') : answer));
  }

  dismiss(): void {
    this.#line = undefined;
    this.#host.requestUpdate();
  }

  /** Also clears the last announcement, which may hold an answer. */
  clear(): void {
    this.#announcement = { text: '' };
    this.dismiss();
  }

  renderNotices({ isUnsaved }: Chats): TemplateResult {
    const t = this.#t;
    const { text, undo } = this.#line ?? {};
    const handleUndo = (): void => {
      this.dismiss();
      undo?.();
    };
    const line = html`<div class="notice" part="notice">
      <span>${text}</span>
      ${undo ? html`<button class="button small" @click=${handleUndo}>${t('agentUndo')}</button>` : nothing}
      <button class="icon-button" aria-label=${t('dismiss')} @click=${() => this.dismiss()}>${icon(CROSS)}</button>
    </div>`;
    return html`${isUnsaved ? html`<p class="notice warning" part="notice" role="status"><span>${t('agentNotSaved')}</span></p>` : nothing}
      ${text ? line : nothing}`;
  }

  renderAnnouncement(): TemplateResult {
    return html`<div class="unseen" role="status">${keyed(this.#announcement, html`<p>${this.#announcement.text}</p>`)}</div>`;
  }
}
