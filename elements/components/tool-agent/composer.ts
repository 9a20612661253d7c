import { html, nothing, type TemplateResult } from 'lit';
import { live } from 'lit/directives/live.js';
import type { ContextInfo } from '../../../core/context-wire.js';
import { icon, LOCK } from '../../theme/icons.js';
import { CHECK, PLUS, SQUARE, UP } from './icons.js';
import type { Scene } from './scene.js';

/** Safari ends a composition before the Enter that ended it arrives, with this code. */
const COMPOSING = 229;

export interface Composing {
  contexts: readonly ContextInfo[];
  /** The site's names for contexts. */
  labels?: Record<string, string>;
  picker: unknown;
}

function drawContext(
  { name, enabled, locked }: ContextInfo,
  labels: Composing['labels'],
  scene: Scene,
): TemplateResult {
  const { chat, chats, t } = scene;
  const own = labels && Object.hasOwn(labels, name) ? labels[name] : undefined;
  const label = own ?? name.replace(/[-_]+/g, ' ').replace(/^./, (first) => first.toUpperCase());
  const why = enabled === 0 ? t('agentContextLocked', { name: label, reason: locked ?? '' }) : undefined;
  const isOn = !why && chat.contexts.includes(name);
  const press = (): void => {
    if (why) scene.tell(why);
    else chat.switchContext(name);
    chats.saveSoon(chat);
    scene.update();
  };
  return html`<button class="button context" part="context" role="switch" aria-checked=${isOn} aria-disabled=${!!why} title=${why ?? nothing} @click=${press}>
    ${icon(why ? LOCK : isOn ? CHECK : PLUS)}<bdi class="clip">${label}</bdi>
  </button>`;
}

export function drawComposer(scene: Scene, { contexts, labels, picker }: Composing): TemplateResult {
  const { chat, chats, t } = scene;
  const { agent } = chat;
  const type = (event: Event): void => {
    chat.draft = (event.target as HTMLTextAreaElement).value;
    chats.saveSoon(chat);
    scene.update();
  };
  const press = (event: KeyboardEvent): void => {
    // A page's shortcuts would take this for typing outside any field: they see only the element.
    if (event.key.length === 1 && !event.ctrlKey && !event.metaKey) event.stopPropagation();
    if (event.isComposing || event.keyCode === COMPOSING) return;
    // A touch keyboard has no Shift+Enter.
    const sends = event.ctrlKey || event.metaKey || !(event.shiftKey || matchMedia('(pointer: coarse)').matches);
    if (event.key === 'Enter' && sends) scene.send();
    else if (event.key === 'Escape' && agent.isRunning) agent.stop();
    else return;
    event.preventDefault();
  };
  // The second click of a double click on Send is not meant for Stop.
  const click = ({ detail }: MouseEvent): void => {
    if (!agent.isRunning) scene.send();
    else if (detail <= 1) agent.stop();
  };
  const label = t(agent.isRunning ? 'agentStop' : 'agentSend');
  return html`<div class="composer" part="composer">
    <div class="grow">
      <div aria-hidden="true">${chat.draft.slice(0, 4000)}&#8203;</div>
      <textarea part="input" rows="1" dir="auto" aria-label=${t('agentMessage')} placeholder=${t('agentPlaceholder')}
        .value=${live(chat.draft)} @input=${type} @keydown=${press}></textarea>
    </div>
    <div class="controls">
      <div class="switches">${picker}${contexts.map((context) => drawContext(context, labels, scene))}</div>
      <button class="button primary send ${agent.isRunning ? 'stop' : ''}" part="send" aria-label=${label} title=${label}
        aria-disabled=${!agent.isRunning && (chat.isStarting || !chat.draft.trim())} @click=${click}>${icon(agent.isRunning ? SQUARE : UP)}</button>
    </div>
  </div>`;
}
