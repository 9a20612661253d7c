import { html, type TemplateResult } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import type { ToolCall } from '../../agent/conversation.js';
import { renderApp } from './app-view.js';
import { renderQuestion } from './question-view.js';
import type { ViewContext } from './view-context.js';

export function renderCall(call: ToolCall, view: ViewContext): TemplateResult {
  const { chat, t } = view;
  const questions = [...chat.questions].filter(({ request }) => request.call === call);
  const stop = (event: Event): void => {
    event.preventDefault();
    chat.agent.stop();
  };
  return html`<tool-call part="call" .tool=${call.name} .label=${call.tool?.definition.title} .arguments=${call.arguments}
    .status=${call.status === 'queued' ? 'idle' : call.status} .progress=${call.progress} .result=${call.result}
    .duration=${call.durationMs} @call-cancel=${stop}>
    ${repeat(
      questions,
      (question) => question,
      (question) => renderQuestion(question, t),
    )}${renderApp(call, view)}
  </tool-call>`;
}
