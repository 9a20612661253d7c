import { html, type TemplateResult } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import type { ToolCall } from '../../agent/conversation.js';
import { drawApp } from './app-view.js';
import { drawQuestion } from './question-view.js';
import type { Scene } from './scene.js';

export function drawCall(call: ToolCall, scene: Scene): TemplateResult {
  const { chat, t } = scene;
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
      (question) => drawQuestion(question, t),
    )}${drawApp(call, scene)}
  </tool-call>`;
}
