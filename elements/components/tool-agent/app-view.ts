import { type ChildPart, html, nothing, type TemplateResult } from 'lit';
import { AsyncDirective } from 'lit/async-directive.js';
import { directive } from 'lit/directive.js';
import type { ConsentHandler, ConsentRequest } from '../../agent/consent.js';
import type { ToolCall } from '../../agent/conversation.js';
import { appUriOf } from '../mcp-app/app-uri.js';
import type { AppContextEvent, AppMessageEvent } from '../mcp-app/events.js';
import { drawQuestion } from './question-view.js';
import type { Scene } from './scene.js';

/** A directive, because an app outlives its turn, which is then not drawn again, and must hear of its own removal. */
class AppView extends AsyncDirective {
  readonly #asked = new WeakSet<ConsentRequest>();
  #card?: Element;

  override update(part: ChildPart, [call, scene]: [ToolCall, Scene]): unknown {
    if (!this.#card) void import('../mcp-app/index.js');
    this.#card = part.parentNode as Element;
    return this.render(call, scene);
  }

  render(call: ToolCall, scene: Scene): TemplateResult {
    const { host, chat, chats, t } = scene;
    const redraw = (): void => {
      if (this.isConnected) this.setValue(this.render(call, scene));
    };
    const askConsent: ConsentHandler = (request) => {
      const answer = chat.agent.settings.onConsent?.(request) ?? false;
      this.#asked.add(request);
      request.signal.addEventListener('abort', redraw);
      redraw();
      return answer;
    };
    const send = (event: AppMessageEvent): void => {
      if (chat.agent.isRunning) event.preventDefault();
      scene.send(event.detail.text);
    };
    const note = ({ detail }: AppContextEvent): void => {
      call.appContext = detail.text;
      chats.saveSoon(chat);
    };
    const question = [...chat.questions].find(({ request }) => this.#asked.has(request));
    return html`<mcp-app part="app" .host=${host} .tool=${call.tool} .arguments=${call.arguments} .result=${call.result}
      .askConsent=${askConsent} @app-message=${send} @app-context=${note}>${question ? html`<div>${drawQuestion(question, t)}</div>` : nothing}</mcp-app>`;
  }

  /** Lit calls this just before it removes the nodes. The element may not have loaded yet. */
  protected override disconnected(): void {
    void this.#card?.querySelector('mcp-app')?.close?.();
  }
}

const appView = directive(AppView);

/** Only once the call is done: before that, the app could hand its server arguments that the user goes on to deny. */
export function drawApp(call: ToolCall, scene: Scene): unknown {
  return call.status === 'done' && appUriOf(call.tool) ? appView(call, scene) : nothing;
}
