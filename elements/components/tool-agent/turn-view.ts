import { html, nothing, type TemplateResult } from 'lit';
import { guard } from 'lit/directives/guard.js';
import { repeat } from 'lit/directives/repeat.js';
import type { Token } from 'marked';
import type { Step, Turn } from '../../agent/conversation.js';
import { GrowingMarkdown } from '../../markdown/growing-markdown.js';
import { renderBlock } from '../../markdown/render-markdown.js';
import { ALERT, icon } from '../../theme/icons.js';
import { renderCall } from './call-view.js';
import { CHECK, COPY } from './icons.js';
import type { ViewContext } from './view-context.js';

const COPIED_FOR_MS = 1500;

const markdowns = new WeakMap<Step, GrowingMarkdown>();

export function answerOf({ steps }: Turn): string {
  return steps.flatMap(({ text }) => text.trim() || []).join('\n\n');
}

function copyButton(text: string, label: string, { t, showNotice, announce }: ViewContext): TemplateResult {
  const copy = async (event: Event): Promise<void> => {
    const { classList } = event.currentTarget as Element;
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      return showNotice(t('agentNotCopied'));
    }
    announce(t('agentCopied'));
    classList.add('copied');
    setTimeout(() => classList.remove('copied'), COPIED_FOR_MS);
  };
  return html`<button class="icon-button copy" aria-label=${label} title=${label} @click=${copy}>${icon(COPY)}${icon(CHECK, 'success')}</button>`;
}

function renderAnswerBlock(token: Token, view: ViewContext): unknown {
  if (token.type !== 'code') return renderBlock(token);
  return html`<div class="code">
    <div><span class="small clip">${token.lang}</span>${copyButton(token.text, view.t('agentCopyCode'), view)}</div>
    ${renderBlock(token)}
  </div>`;
}

function renderStep(step: Step, isGrowing: boolean, view: ViewContext): TemplateResult {
  const markdown = markdowns.get(step) ?? new GrowingMarkdown();
  markdowns.set(step, markdown);
  const blocks = markdown
    .read(step.text, !isGrowing)
    .map((token) => guard([token, view.strings], () => renderAnswerBlock(token, view)));
  return html`${step.text.trim() ? html`<div class="markdown" part="answer">${blocks}</div>` : nothing}
    ${step.calls.map((call) => renderCall(call, view))}`;
}

/** Only the last turn can be resumed. */
function renderEnding(turn: Turn, isLast: boolean, view: ViewContext): unknown {
  const { t } = view;
  const { status, error } = turn;
  const button = (label: string, press: () => void): unknown =>
    isLast ? html`<button class="button small" @click=${press}>${label}</button>` : nothing;
  if (status === 'stopped') {
    return html`<p class="ending"><span class="small">${t('agentStopped')}</span>${button(t('agentContinue'), view.resume)}</p>`;
  }
  if (!error) return turn.steps.length > 0 ? nothing : html`<p class="small">${t('agentSilent')}</p>`;
  // Asking again for an answer that was cut at its limit would cut it again, so the model is asked to go on.
  const isCut = error.code === 'llm_length';
  const isLimit = isCut || error.code === 'step_limit';
  return html`<div class="notice ${isLimit ? 'warning' : 'danger'}" part="error">
    ${icon(ALERT)}<span dir="auto">${error.message}</span>
    ${button(t(isLimit ? 'agentContinue' : 'agentRetry'), isCut ? () => view.send(t('agentGoOn')) : view.resume)}
  </div>`;
}

function renderFooter(turn: Turn, view: ViewContext): unknown {
  const answer = answerOf(turn);
  const hasCost = turn.usage.input + turn.usage.output > 0;
  if (!answer && !hasCost) return nothing;
  return html`<div class="foot">
    ${answer ? copyButton(answer, view.t('agentCopy'), view) : nothing}
    ${hasCost ? html`<token-usage compact part="usage" .turns=${[turn]}></token-usage>` : nothing}
  </div>`;
}

function renderTurn(turn: Turn, isLast: boolean, view: ViewContext): TemplateResult {
  const { t } = view;
  const isRunning = turn.status === 'running';
  const last = turn.steps.at(-1);
  const isThinking = isRunning && (last?.calls.every(({ result }) => result) ?? true);
  return html`<article class="turn" part="turn">
    <p class="unseen" role="heading" aria-level="2">${t('agentYou')}</p>
    <p class="request" part="request" dir="auto">${turn.request}</p>
    <p class="unseen" role="heading" aria-level="2">${t('agentAssistant')}</p>
    ${repeat(
      turn.steps,
      (step) => step,
      (step) => renderStep(step, isRunning && step === last && !step.calls.length, view),
    )}
    ${isThinking ? html`<p class="dots" role="img" aria-label=${t('agentWorking')}><i></i><i></i><i></i></p>` : nothing}
    ${isRunning ? nothing : [renderEnding(turn, isLast, view), renderFooter(turn, view)]}
  </article>`;
}

/** Earlier turns no longer change, so a long chat streams as fast as a short one. */
export function renderTurns(view: ViewContext): unknown {
  const { turns } = view.chat.agent;
  return repeat(
    turns,
    (turn) => turn,
    (turn, index) => {
      const isLast = index === turns.length - 1;
      return guard([isLast && {}, view.strings], () => renderTurn(turn, isLast, view));
    },
  );
}
