import type { ReactiveElement } from 'lit';
import type { AgentSettings } from '../../agent/agent-types.js';
import type { Turn } from '../../agent/conversation.js';
import { emit } from '../../events.js';
import type { Chat } from './chat.js';
import type { ChatSession } from './chat-session.js';
import type { Notices } from './notices.js';
import { explain } from './states.js';
import type { AgentText } from './strings.js';

/** A request that the provider refuses for its length would stay in the history, and fail those after it too. */
const MAX_REQUEST_LENGTH = 50_000;

type SenderHost = ReactiveElement & Pick<AgentSettings, 'system' | 'model' | 'maxSteps' | 'maxMessages'>;

interface SenderOptions {
  t: AgentText;
  notices: Notices;
  session(): ChatSession | undefined;
  /** Whether no request can be sent, as when there is no model. */
  isBlocked(): boolean;
  /** Called just before a turn starts. */
  onStart(): void;
}

/** Starts the turns of a `<tool-agent>`, or tells the user why one cannot start. */
export class RequestSender {
  readonly #host: SenderHost;
  readonly #options: SenderOptions;

  constructor(host: SenderHost, options: SenderOptions) {
    this.#host = host;
    this.#options = options;
  }

  /** Sends a request in the chat that is shown. With no request, it sends that chat's draft. */
  async send(given?: string): Promise<Turn | undefined> {
    const { t, notices, session, isBlocked } = this.#options;
    const chat = session()?.signedIn?.chats.shown;
    const draft = chat?.draft ?? '';
    const request = (given ?? draft).trim();
    if (!chat || !request || chat.isStarting || isBlocked()) return undefined;
    if (chat.agent.isRunning) return void notices.show(t('agentBusy'));
    if (request.length > MAX_REQUEST_LENGTH) {
      return void notices.show(t('agentTooLong', { length: request.length, count: MAX_REQUEST_LENGTH }));
    }
    if (!emit(this.#host, 'agent-send', { agent: chat.id, request })) return undefined;
    return this.#start(chat, () => {
      // What the user typed while the check ran stays in the field.
      if (given === undefined && chat.draft.startsWith(draft)) chat.draft = chat.draft.slice(draft.length);
      return chat.agent.send(request);
    });
  }

  resume(chat: Chat): Promise<Turn | undefined> {
    return this.#start(chat, () => chat.agent.resume());
  }

  /** One user's history must not go to the model in another's name, so the user is checked first. */
  async #start(chat: Chat, run: () => Promise<Turn>): Promise<Turn | undefined> {
    const { t, notices, session, onStart } = this.#options;
    if (chat.isStarting || chat.agent.isRunning) return undefined;
    chat.isStarting = true;
    this.#host.requestUpdate();
    const failure = await session()?.check();
    chat.isStarting = false;
    this.#host.requestUpdate();
    if (!session()?.signedIn?.chats.list.includes(chat)) return undefined;
    if (failure) return void notices.show(t('agentNotSent', { reason: explain(failure, t) }));
    const { system, model, maxSteps, maxMessages } = this.#host;
    Object.assign(chat.agent.settings, { system, model, maxSteps, maxMessages });
    notices.dismiss();
    onStart();
    return run();
  }
}
