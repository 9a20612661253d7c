import { type ChildPart, html, nothing, type TemplateResult } from 'lit';
import { AsyncDirective } from 'lit/async-directive.js';
import { directive } from 'lit/directive.js';
import type { ConsentHandler, ConsentRequest } from '../../agent/consent.js';
import type { ToolCall } from '../../agent/conversation.js';
import { appUriOf } from '../mcp-app/app-uri.js';
import type { AppContextEvent, AppMessageEvent } from '../mcp-app/events.js';
import { renderQuestion } from './question-view.js';
import type { ViewContext } from './view-context.js';

/** A directive, because an app outlives its turn, which is then not rendered again, and must be told when it is removed. */
class AppView extends AsyncDirective {
  readonly #asked = new WeakSet<ConsentRequest>();
  #card?: Element;

  override update(part: ChildPart, [call, view]: [ToolCall, ViewContext]): unknown {
    if (!this.#card) void import('../mcp-app/index.js');
    this.#card = part.parentNode as Element;
    return this.render(call, view);
  }

  render(call: ToolCall, view: ViewContext): TemplateResult {
    const { host, chat, chats, t } = view;
    const rerender = (): void => {
      if (this.isConnected) this.setValue(this.render(call, view));
    };
    const askConsent: ConsentHandler = (request) => {
      const answer = chat.agent.settings.onConsent?.(request) ?? false;
      this.#asked.add(request);
      request.signal.addEventListener('abort', rerender);
      rerender();
      return answer;
    };
    const handleMessage = (event: AppMessageEvent): void => {
      if (chat.agent.isRunning) event.preventDefault();
      view.send(event.detail.text);
    };
    const handleContext = ({ detail }: AppContextEvent): void => {
      call.appContext = detail.text;
      chats.saveSoon(chat);
    };
    const question = [...chat.questions].find(({ request }) => this.#asked.has(request));
    return html`<mcp-app part="app" .host=${host} .tool=${call.tool} .arguments=${call.arguments} .result=${call.result}
      .askConsent=${askConsent} @app-message=${handleMessage} @app-context=${handleContext}>${question ? html`<div>${renderQuestion(question, t)}</div>` : nothing}</mcp-app>`;
  }

  /** Lit calls this just before it removes the nodes. The element may not have loaded yet. */
  protected override disconnected(): void {
    void this.#card?.querySelector('mcp-app')?.close?.();
  }
}

const appView = directive(AppView);

/** Only once the call is done: before that, the app could hand its server arguments that the user goes on to deny. */
export function renderApp(call: ToolCall, view: ViewContext): unknown {
  return call.status === 'done' && appUriOf(call.tool) ? appView(call, view) : nothing;
}
