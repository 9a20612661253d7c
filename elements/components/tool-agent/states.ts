// What is shown in place of a conversation.
import { html, nothing, type TemplateResult } from 'lit';
import { describeFailure } from '../../picker/notices.js';
import type { LiveCatalog } from '../../state/live-catalog.js';
import { ALERT, icon } from '../../theme/icons.js';
import type { ChatSession } from './chat-session.js';
import { SPARK } from './icons.js';
import type { AgentText } from './strings.js';
import type { ViewContext } from './view-context.js';

const HOSTED = `"llm": {\n  "apiKey": "\${OPENAI_API_KEY}"\n}`;
const LOCAL = '"llm": {\n  "baseUrl": "http://127.0.0.1:11434/v1",\n  "model": "qwen3"\n}';

const heading = (text: string): TemplateResult => html`<p class="title" role="heading" aria-level="2">${text}</p>`;

export function renderWelcome({ t, send }: ViewContext, suggestions: unknown): TemplateResult {
  const offered = Array.isArray(suggestions) ? suggestions.map(String) : [];
  const suggest = (text: string): TemplateResult =>
    html`<button class="button" part="suggestion" dir="auto" @click=${() => send(text)}>${text}</button>`;
  return html`<div class="state" part="state">
    <slot name="empty">${icon(SPARK, 'emblem')}${heading(t('agentWelcome'))}<p class="help">${t('agentWelcomeHelp')}</p></slot>
    ${offered.length > 0 ? html`<div class="suggestions">${offered.map(suggest)}</div>` : nothing}
  </div>`;
}

function renderSetup(t: AgentText, hasGateway: boolean, check: () => void): TemplateResult {
  const example = (label: string, config: string): TemplateResult =>
    html`<div class="example"><p class="small">${label}</p><pre dir="ltr">${config}</pre></div>`;
  const forGateway = html`<p class="help">${t('agentNoModelHelp')}</p>
    ${example(t('agentNoModelHosted'), HOSTED)}${example(t('agentNoModelLocal'), LOCAL)}`;
  return html`<div class="state" part="state">
    ${icon(SPARK, 'emblem')}${heading(t('agentNoModel'))}
    <slot name="setup">${hasGateway ? forGateway : html`<p class="help">${t('agentNoGateway')}</p>`}</slot>
    ${hasGateway ? html`<button class="button" @click=${check}>${t('agentCheckAgain')}</button>` : nothing}
  </div>`;
}

function renderUnavailable(t: AgentText, reason: string, check: () => void): TemplateResult {
  return html`<div class="state" part="state">
    ${icon(ALERT, 'emblem warning')}${heading(t('agentUnavailable'))}
    <p class="help" role="status">${reason}</p>
    <button class="button" @click=${check}>${t('agentRetry')}</button>
  </div>`;
}

export function explain(failure: Error, t: AgentText): string {
  return /^(Gateway|Timeout)Error$/.test(failure.name) ? describeFailure(failure, t) : failure.message;
}

/** Says why no request can be sent. Undefined when one can. */
export function renderBlockingState(
  session: ChatSession | undefined,
  catalog: LiveCatalog | undefined,
  t: AgentText,
): TemplateResult | undefined {
  const { signedIn, model, failure } = session ?? {};
  const check = (): void => {
    catalog?.retry();
    void session?.refresh();
  };
  // The catalog knows when a failure to connect is a refusal of the page's origin.
  if (!signedIn || !model) return failure && renderUnavailable(t, explain(catalog?.failure ?? failure, t), check);
  const { caller } = signedIn;
  if (caller?.scopes.includes('call') === false) return renderUnavailable(t, t('agentNeedsCall'), check);
  if (model.configured) return undefined;
  return !caller && catalog?.failure
    ? renderUnavailable(t, catalog.failure.message, check)
    : renderSetup(t, !!caller, check);
}
