import { html, nothing, type TemplateResult } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import { ALERT, icon } from '../../theme/icons.js';
import { type Chat, MAX_NAME_LENGTH } from './chat.js';
import { MAX_CHATS } from './chats.js';
import { ARC, BIN, PENCIL, PLUS } from './icons.js';
import type { ViewContext } from './view-context.js';

const MAX_IN_NARROW_ROW = 2;
const SHOWN_TAB = '[aria-selected=true]';

function renderStatus({ questions, agent, isUnread }: Chat, { t }: ViewContext): unknown {
  const mark = (tone: string, word: string, shape: unknown = nothing): TemplateResult =>
    html`<span class="mark ${tone}" title=${word}>${shape}<span class="unseen">, ${word}</span></span>`;
  if (questions.size > 0) return mark('warning', t('agentWaiting'), icon(ALERT));
  if (agent.isRunning) return mark('busy', t('agentWorking'), icon(ARC));
  if (!isUnread) return nothing;
  return agent.turns.at(-1)?.error ? mark('danger', t('agentFailed'), icon(ALERT)) : mark('unread', t('agentUnread'));
}

/** The chats as tabs, with the buttons that start, rename and close them. */
export class TabBar {
  #renamed?: Chat;

  /** `more` goes at the end of the row. */
  render(view: ViewContext, more: unknown): TemplateResult {
    const { chats, chat, t } = view;
    const button = (path: string, label: string, press: () => void, isOff = false): TemplateResult =>
      html`<button class="icon-button" aria-label=${label} title=${label} aria-disabled=${isOff} @click=${press}>${icon(path)}</button>`;
    const isRenaming = this.#renamed === chat;
    return html`<div class="bar ${chats.list.length > MAX_IN_NARROW_ROW ? 'crowded' : ''}" part="bar">
      ${isRenaming ? nothing : html`<bdi class="shown clip" aria-hidden="true">${chat.title || t('agentUntitled')}</bdi>`}
      <div role="tablist" aria-label=${t('agentTabs')} ?hidden=${isRenaming} @keydown=${(event: KeyboardEvent) => this.#handleKeydown(event, view)}>
        ${repeat(
          chats.list,
          ({ id }) => id,
          (each) => this.#renderTab(each, view),
        )}
      </div>
      ${isRenaming ? this.#renderNameField(view) : nothing}
      ${button(PLUS, t('agentNew'), () => this.#start(view), chats.isFull)}
      <span class="gap"></span>
      ${button(PENCIL, t('agentRename'), () => this.#rename(view))}
      ${button(BIN, t('agentClose'), () => this.#close(view))}
      ${more}
    </div>`;
  }

  #renderTab(chat: Chat, view: ViewContext): TemplateResult {
    const isShown = chat === view.chat;
    const title = chat.title || view.t('agentUntitled');
    return html`<button role="tab" part="tab" id="tab-${chat.id}" aria-selected=${isShown} aria-controls="panel" aria-keyshortcuts="F2 Delete"
      tabindex=${isShown ? 0 : -1} title=${title} @click=${() => view.chats.show(chat)} @dblclick=${() => this.#rename(view)}>
      <bdi class="clip">${title}</bdi>${renderStatus(chat, view)}
    </button>`;
  }

  #renderNameField({ chat, chats, t, update }: ViewContext): TemplateResult {
    const end = (name: string | undefined, focus?: string): void => {
      if (this.#renamed !== chat) return;
      this.#renamed = undefined;
      if (name !== undefined && name.trim() !== chat.title) {
        chat.name = name.trim();
        chats.save(chat);
      }
      update(focus);
    };
    const handleKeydown = (event: KeyboardEvent): void => {
      if (event.isComposing || (event.key !== 'Enter' && event.key !== 'Escape')) return;
      event.preventDefault();
      end(event.key === 'Enter' ? (event.target as HTMLInputElement).value : undefined, SHOWN_TAB);
    };
    return html`<input class="name" dir="auto" aria-label=${t('agentName')} maxlength=${MAX_NAME_LENGTH} .value=${chat.title} @keydown=${handleKeydown}
      @focus=${(event: Event) => (event.target as HTMLInputElement).select()} @blur=${(event: Event) => end((event.target as HTMLInputElement).value)} />`;
  }

  #handleKeydown(event: KeyboardEvent, view: ViewContext): void {
    const { list } = view.chats;
    const at = list.indexOf(view.chats.shown);
    const forward = (event.currentTarget as Element).matches(':dir(rtl)') ? -1 : 1;
    const place = { ArrowRight: at + forward, ArrowLeft: at - forward, Home: 0, End: -1 }[event.key];
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (place !== undefined) {
      view.chats.show(list.at(place % list.length) as Chat);
      view.update(SHOWN_TAB);
    } else if (event.key === 'F2') this.#rename(view);
    else if (event.key !== 'Delete') return;
    // A key that is held down would close them all, and only the last could be brought back.
    else if (!event.repeat) this.#close(view);
    event.preventDefault();
  }

  #start({ chats, t, showNotice, update }: ViewContext, closed?: ReturnType<Chat['toJSON']>): void {
    if (chats.isFull) {
      showNotice(t('agentFull', { count: MAX_CHATS }));
      return;
    }
    chats.start(closed);
    update('textarea');
  }

  #rename({ chats, update }: ViewContext): void {
    this.#renamed = chats.shown;
    update('input.name');
  }

  #close(view: ViewContext): void {
    const { chats, t } = view;
    const chat = chats.shown;
    const closed = chat.toJSON();
    chats.remove(chat);
    if (!chat.isBlank)
      view.showNotice(t('agentClosed', { name: chat.title || t('agentUntitled') }), () => this.#start(view, closed));
    view.update(SHOWN_TAB);
  }
}
