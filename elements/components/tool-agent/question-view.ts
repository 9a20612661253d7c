// What a call asks of the user. All that a server says here stays text.
import { html, nothing, type TemplateResult } from 'lit';
import { guard } from 'lit/directives/guard.js';
import type { Approval } from '../../../core/approval-wire.js';
import type { JsonObject } from '../../../core/json.js';
import { escapeUnseen } from '../../../core/visible-text.js';
import type { ElicitationParams, SamplingParams } from '../../agent/consent.js';
import type { ToolCall } from '../../agent/conversation.js';
import { CROSS, icon } from '../../theme/icons.js';
import type { ApprovalDecisionEvent } from '../tool-approval/events.js';
import type { OpenQuestion } from './chat.js';
import type { AgentText } from './strings.js';

const NO_FIELDS = { type: 'object', properties: {} };

function approvalOf({ id, name, tool, arguments: args }: ToolCall, more: Partial<Approval>): Approval {
  const { title, description } = tool?.definition ?? {};
  return { id, tool: { name, title, description }, arguments: args, offersAlways: false, ...more };
}

function promptOf({ systemPrompt, messages, maxTokens }: SamplingParams): JsonObject {
  const said = (content: JsonObject | JsonObject[]): string =>
    [content]
      .flat()
      .map((part) => (part.type === 'text' ? part.text : `(${part.type})`))
      .join('\n');
  return { systemPrompt, messages: messages.map(({ role, content }) => ({ [role]: said(content) })), maxTokens };
}

function renderForm({ answer }: OpenQuestion, params: ElicitationParams, t: AgentText): TemplateResult {
  const submit = (event: Event): void => {
    event.preventDefault();
    const fields = (event.currentTarget as Element).querySelector('tool-form');
    // It has no methods until its module has loaded.
    if (fields?.reportValidity?.()) answer({ action: 'accept', content: fields.value });
  };
  const schema = params.requestedSchema ?? NO_FIELDS;
  void import('../tool-form/index.js');
  const hasFields = Object.keys(schema.properties ?? {}).length > 0;
  return html`<form novalidate @submit=${submit}>
    <tool-form ?hidden=${!hasFields} .schema=${schema}><span slot="label">${t('agentAnswer')}</span></tool-form>
    ${hasFields ? html`<p class="small">${t('agentAnswerHelp')}</p>` : nothing}
    <div class="choices">
      <button type="button" class="button" @click=${() => answer({ action: 'decline' })}>${t('agentDecline')}</button>
      <button class="button primary">${t('agentSubmit')}</button>
    </div>
  </form>`;
}

/** The whole address is shown, as the browser reads it, before anything is opened. */
function renderLink({ answer }: OpenQuestion, { url = '' }: ElicitationParams, t: AgentText): TemplateResult {
  const link = URL.canParse(url) ? new URL(url) : undefined;
  return html`<p class="address" dir="ltr">${link?.href ?? escapeUnseen(url)}</p>
    <div class="choices">
      <button class="button" @click=${() => answer({ action: 'decline' })}>${t('agentDecline')}</button>
      ${link ? html`<a class="button primary" href=${link.href} target="_blank" rel="noopener noreferrer" @click=${() => answer({ action: 'accept' })}>${t('agentOpenLink', { host: link.host })}</a>` : nothing}
    </div>`;
}

function render(question: OpenQuestion, t: AgentText): TemplateResult {
  const { request, answer } = question;
  const { call } = request;
  const decide = (event: ApprovalDecisionEvent): void => {
    // The host sends the answer, so that it knows a denial from a failure.
    event.preventDefault();
    event.stopPropagation();
    const { decision } = event.detail;
    answer({ action: decision === 'deny' ? 'decline' : 'accept', always: decision === 'always' });
  };
  switch (request.kind) {
    case 'approval':
      return html`<tool-approval part="question" approval=${request.approval} @approval-decision=${decide}></tool-approval>`;
    case 'tool': {
      const own = approvalOf(call, { offersAlways: request.offersAlways, reason: request.reason });
      return html`<tool-approval part="question" .request=${own} @approval-decision=${decide}></tool-approval>`;
    }
    case 'sampling': {
      const own = approvalOf(call, { arguments: promptOf(request.params), reason: t('agentSamplingHelp') });
      const strings = { approvalHeading: t('agentSampling'), approvalArguments: t('agentSamplingShown') };
      return html`<tool-approval part="question" .request=${own} .strings=${strings} @approval-decision=${decide}></tool-approval>`;
    }
    case 'elicitation': {
      const heading = t('agentAsks', { tool: call.name });
      return html`<div class="question" part="question" role="group" aria-label=${heading}>
        <div class="asks">
          <strong>${heading}</strong>
          <button class="icon-button" aria-label=${t('agentDismiss')} @click=${() => answer({ action: 'cancel' })}>${icon(CROSS)}</button>
        </div>
        <p class="said" dir="auto">${request.params.message}</p>
        ${(request.params.mode === 'url' ? renderLink : renderForm)(question, request.params, t)}
      </div>`;
    }
  }
}

/** Rendered once, so that a form keeps what was typed while other calls go on. */
export function renderQuestion(question: OpenQuestion, t: AgentText): unknown {
  return guard([question], () => render(question, t));
}
