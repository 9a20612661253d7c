import type { Agent } from '../../agent/agent-types.js';
import type { ConsentAnswer, ConsentRequest } from '../../agent/consent.js';
import type { Turn } from '../../agent/conversation.js';
import type { Host } from '../../agent/host-types.js';
import type { SavedChat } from './saved-chats.js';

export const MAX_NAME_LENGTH = 60;

export interface OpenQuestion {
  request: ConsentRequest;
  answer(answer: ConsentAnswer): void;
}

export interface ChatListener {
  change(chat: Chat): void;
  /** A turn began or ended. */
  turn(chat: Chat, turn: Turn): void;
  question(chat: Chat): void;
}

/** One tab: an agent, and what the user has done around it. */
export class Chat {
  readonly agent: Agent;
  readonly startedAt: number;
  readonly questions = new Set<OpenQuestion>();
  name: string;
  draft: string;
  /** A turn ended while another tab was shown. */
  isUnread = false;
  /** Its request waits for the gateway to say who the user is. */
  isStarting = false;

  /** Throws when `saved` is damaged. */
  constructor(host: Host, listener: ChatListener, saved: Partial<SavedChat> = {}) {
    const { id, conversation, contexts = [], startedAt = Date.now(), name = '', draft = '' } = saved;
    this.startedAt = startedAt;
    this.name = String(name);
    this.draft = String(draft);
    const onConsent = (request: ConsentRequest): Promise<ConsentAnswer> =>
      new Promise((answer) => {
        const question = { request, answer };
        this.questions.add(question);
        request.signal.addEventListener('abort', () => {
          this.questions.delete(question);
          listener.change(this);
        });
        listener.question(this);
      });
    this.agent = host.createAgent({ id, conversation, contexts: [...contexts], onConsent });
    this.agent.on('turn', ({ turn }) => listener.turn(this, turn));
    this.agent.on('change', () => listener.change(this));
  }

  get id(): string {
    return this.agent.id;
  }

  /** Empty until it is named or asked something. */
  get title(): string {
    const request = this.agent.turns[0]?.request ?? '';
    return this.name || [...request.trim().slice(0, 500).replace(/\s+/g, ' ')].slice(0, MAX_NAME_LENGTH).join('');
  }

  get isBlank(): boolean {
    return !this.title && !this.draft;
  }

  get contexts(): readonly string[] {
    return this.agent.settings.contexts ?? [];
  }

  /** It also holds for a turn that is under way, or that may be resumed. */
  switchContext(name: string): void {
    const others = this.contexts.filter((other) => other !== name);
    const contexts = others.length < this.contexts.length ? others : [...others, name];
    this.agent.settings.contexts = contexts;
    const last = this.agent.turns.at(-1);
    if (last && last.status !== 'done') last.contexts = [...contexts];
  }

  toJSON(): SavedChat {
    const { id, startedAt, name, draft, contexts } = this;
    return { id, startedAt, name, draft, contexts, conversation: this.agent.toJSON() };
  }
}
