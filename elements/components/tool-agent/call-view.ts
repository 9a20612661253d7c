import { html, nothing, type TemplateResult } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import type { ToolCall } from '../../agent/conversation.js';
import { drawQuestion } from './question-view.js';
import type { Scene } from './scene.js';

/** What a card shows under its header, open or not, beside its questions: the place for a tool's MCP App. */
function drawApp(_call: ToolCall, _scene: Scene): unknown {
  return nothing;
}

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
