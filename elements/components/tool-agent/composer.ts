import { html, nothing, type TemplateResult } from 'lit';
import { live } from 'lit/directives/live.js';
import type { ContextInfo } from '../../../core/context-wire.js';
import { icon, LOCK } from '../../theme/icons.js';
import { CHECK, PLUS, SQUARE, UP } from './icons.js';
import type { ViewContext } from './view-context.js';

/** Safari ends a composition before the Enter that ended it arrives, with this code. */
const COMPOSING = 229;

export interface ComposerOptions {
  contexts: readonly ContextInfo[];
  /** The site's names for contexts. */
  labels?: Record<string, string>;
  picker: unknown;
}

function renderContext(
  { name, enabled, locked }: ContextInfo,
  labels: ComposerOptions['labels'],
  view: ViewContext,
): TemplateResult {
  const { chat, chats, t } = view;
  const own = labels && Object.hasOwn(labels, name) ? labels[name] : undefined;
  const label = own ?? name.replace(/[-_]+/g, ' ').replace(/^./, (first) => first.toUpperCase());
  const why = enabled === 0 ? t('agentContextLocked', { name: label, reason: locked ?? '' }) : undefined;
  const isOn = !why && chat.contexts.includes(name);
  const handleClick = (): void => {
    if (why) view.showNotice(why);
    else chat.switchContext(name);
    chats.saveSoon(chat);
    view.update();
  };
  return html`<button class="button context" part="context" role="switch" aria-checked=${isOn} aria-disabled=${!!why} title=${why ?? nothing} @click=${handleClick}>
    ${icon(why ? LOCK : isOn ? CHECK : PLUS)}<bdi class="clip">${label}</bdi>
  </button>`;
}

export function renderComposer(view: ViewContext, { contexts, labels, picker }: ComposerOptions): TemplateResult {
  const { chat, chats, t } = view;
  const { agent } = chat;
  const handleInput = (event: Event): void => {
    chat.draft = (event.target as HTMLTextAreaElement).value;
    chats.saveSoon(chat);
    view.update();
  };
  const handleKeydown = (event: KeyboardEvent): void => {
    // A page's shortcuts would take this for typing outside any field: they see only the element.
    if (event.key.length === 1 && !event.ctrlKey && !event.metaKey) event.stopPropagation();
    if (event.isComposing || event.keyCode === COMPOSING) return;
    // A touch keyboard has no Shift+Enter.
    const sends = event.ctrlKey || event.metaKey || !(event.shiftKey || matchMedia('(pointer: coarse)').matches);
    if (event.key === 'Enter' && sends) view.send();
    else if (event.key === 'Escape' && agent.isRunning) agent.stop();
    else return;
    event.preventDefault();
  };
  // The second click of a double click on Send is not meant for Stop.
  const handleClick = ({ detail }: MouseEvent): void => {
    if (!agent.isRunning) view.send();
    else if (detail <= 1) agent.stop();
  };
  const label = t(agent.isRunning ? 'agentStop' : 'agentSend');
  return html`<div class="composer" part="composer">
    <div class="grow">
      <div aria-hidden="true">${chat.draft.slice(0, 4000)}&#8203;</div>
      <textarea part="input" rows="1" dir="auto" aria-label=${t('agentMessage')} placeholder=${t('agentPlaceholder')}
        .value=${live(chat.draft)} @input=${handleInput} @keydown=${handleKeydown}></textarea>
    </div>
    <div class="controls">
      <div class="switches">${picker}${contexts.map((context) => renderContext(context, labels, view))}</div>
      <button class="button primary send ${agent.isRunning ? 'stop' : ''}" part="send" aria-label=${label} title=${label}
        aria-disabled=${!agent.isRunning && (chat.isStarting || !chat.draft.trim())} @click=${handleClick}>${icon(agent.isRunning ? SQUARE : UP)}</button>
    </div>
  </div>`;
}
