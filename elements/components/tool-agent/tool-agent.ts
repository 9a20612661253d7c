import { html, nothing, type PropertyValues, type TemplateResult } from 'lit';
import { property } from 'lit/decorators.js';
import { keyed } from 'lit/directives/keyed.js';
import { repeat } from 'lit/directives/repeat.js';
import type { Tool } from '../../../core/create-tool.js';
import type { Turn } from '../../agent/conversation.js';
import type { Host } from '../../agent/host-types.js';
import type { ModelFunction } from '../../agent/model/model.js';
import { ConnectedElement } from '../../connected-element.js';
import { ToolbayController } from '../../controllers/toolbay-controller.js';
import { emit } from '../../events.js';
import { markdownStyles } from '../../markdown/markdown-styles.js';
import { PICKER_STRINGS } from '../../strings/picker-strings.js';
import { baseStyles } from '../../theme/base-styles.js';
import { formStyles } from '../../theme/form-styles.js';
import { icon } from '../../theme/icons.js';
import { AutoScroll } from './auto-scroll.js';
import type { Chat } from './chat.js';
import type { ChatSession } from './chat-session.js';
import { ChatSessionController, connectionStateOf } from './chat-session-controller.js';
import { renderComposer } from './composer.js';
import { FocusController } from './focus-controller.js';
import { DOWN, PULSE } from './icons.js';
import { Notices } from './notices.js';
import { RequestSender } from './request-sender.js';
import { ShownApprovals } from './shown-approvals.js';
import { renderBlockingState, renderWelcome } from './states.js';
import { AGENT_STRINGS } from './strings.js';
import { styles } from './styles.js';
import { TabBar } from './tab-bar.js';
import { renderTurns } from './turn-view.js';
import type { ViewContext } from './view-context.js';

/**
 * A chat with an assistant that uses exactly the tools that are switched on. It has up to five agents in tabs, and
 * keeps each user's chats in the browser. The user needs the scopes `read` and `call`.
 *
 * @tag tool-agent
 * @slot empty - Replaces the greeting of a new chat.
 * @slot setup - Replaces the advice on how to set up a model.
 * @slot actions - Buttons at the end of the row of tabs.
 * @csspart panel - The box around it all.
 * @csspart bar - The row of tabs.
 * @csspart tab - One chat's tab.
 * @csspart log - The scrolling conversation.
 * @csspart state - The greeting, or why there can be no chat.
 * @csspart suggestion - One of the `suggestions`.
 * @csspart turn - A request and all that came of it.
 * @csspart request - The user's message.
 * @csspart answer - The model's words.
 * @csspart code - A block of code in an answer.
 * @csspart link - A link in an answer.
 * @csspart call - A `<tool-call>` card.
 * @csspart question - What a call asks of the user.
 * @csspart error - Why a turn failed.
 * @csspart usage - A `<token-usage>`.
 * @csspart notice - A line above the composer.
 * @csspart composer - The box around the field and its buttons.
 * @csspart input - The field.
 * @csspart context - A context's switch.
 * @csspart app - A tool's `<mcp-app>`.
 * @csspart send - The Send and Stop button.
 * @fires {AgentSendEvent} agent-send - Before a request is sent. Cancellable.
 * @fires {AgentTurnEvent} agent-turn - A turn has ended, in any way.
 * @fires {AgentHostEvent} agent-host - `host` has changed: the user is known, or is another, or has signed out.
 */
export class ToolAgent extends ConnectedElement {
  static override styles = [baseStyles, formStyles, markdownStyles, styles];

  /** Pins a profile, of `gateway` or of the provider around it. */
  @property() profile?: string;
  /** Tools from `toolbay/page` that run in this page, beside its WebMCP tools. */
  @property({ attribute: false }) pageTools?: readonly Tool[];
  /** Answers Chat Completions requests in place of the gateway's model. With a `store`, it is needed. */
  @property({ attribute: false }) modelFunction?: ModelFunction;
  /** One of the gateway's allowed models, in place of its default. */
  @property() model?: string;
  /** The system prompt. */
  @property() system?: string;
  /** How often the model is asked in one go. 10 by default. */
  @property({ type: Number, attribute: 'max-steps' }) maxSteps?: number;
  /** How many messages the model is sent. 20 by default. */
  @property({ type: Number, attribute: 'max-messages' }) maxMessages?: number;
  /** Requests that a new chat offers. JSON as an attribute. */
  @property({ type: Array }) suggestions?: readonly string[];
  /** Labels for the contexts' switches, by name. JSON as an attribute. */
  @property({ type: Object, attribute: 'context-labels' }) contextLabels?: Record<string, string>;
  /** Who is signed in, when no gateway can say. Each user's chats are kept apart. */
  @property() user?: string;
  /** Keeps this element's chats apart from those of others on the same origin. */
  @property({ attribute: 'storage-key' }) storageKey?: string;
  /** Saves no chat. */
  @property({ type: Boolean }) ephemeral = false;
  /** Adds a button that shows `<mcp-debug>`. */
  @property({ type: Boolean }) debug = false;

  readonly #toolbay: ToolbayController<typeof PICKER_STRINGS & typeof AGENT_STRINGS> = new ToolbayController(
    this,
    { ...PICKER_STRINGS, ...AGENT_STRINGS },
    { provide: true, watch: () => connectionStateOf(this.#toolbay.catalog) },
  );
  readonly #notices = new Notices(this, this.#toolbay.t);
  readonly #sessions: ChatSessionController = new ChatSessionController(this, this.#toolbay, {
    change: () => this.requestUpdate(),
    progress: () => this.#updateAtNextFrame(),
    turn: (chat, turn) => this.#handleTurn(chat, turn),
    question: (chat) => this.#notices.announceFor(chat, chat === this.#shown, this.#toolbay.t('agentWaiting')),
  });
  readonly #tabs = new TabBar();
  readonly #autoScroll = new AutoScroll(this, '.log', 'tool-call:has(> .question)');
  readonly #focus = new FocusController(this, 'textarea', () => !!this.#blockingState());
  readonly #sender = new RequestSender(this, {
    t: this.#toolbay.t,
    notices: this.#notices,
    session: () => this.#session,
    isBlocked: () => !!this.#blockingState(),
    onStart: () => this.#autoScroll.resume(),
  });
  #announcedHost?: Host;
  #isDebugging = false;
  #frame = 0;

  constructor() {
    super();
    new ShownApprovals(this, () => this.#shown);
  }

  /**
   * The host from `toolbay/agent`, once the user is known: for its trace, and the page's resources and prompts.
   * @readonly
   */
  get host(): Host | undefined {
    return this.#session?.signedIn?.host;
  }

  /** Sends a request in the chat that is shown. Resolves to the turn once it has ended, or to undefined if it was not sent. */
  async send(request: string): Promise<Turn | undefined> {
    await this.#sessions.settle();
    return this.#sender.send(String(request));
  }

  /** Stops the agent that is shown. */
  stop(): void {
    this.#shown?.agent.stop();
  }

  /** Closes the user's chats and deletes them from the browser. Await it before they sign out. Rejects if it cannot. */
  async forget(): Promise<void> {
    if (!this.host) await this.#sessions.settle();
    const { signedIn, failure } = this.#session ?? {};
    if (!signedIn) throw new Error('The chats were not deleted, because the user is not known.', { cause: failure });
    const deleted = signedIn.chats.forget();
    this.#notices.clear();
    signedIn.host.trace.clear();
    await deleted;
  }

  /** Moves focus to the message field, once there is one. */
  override focus(): void {
    this.#focus.update('textarea');
  }

  protected override update(changed: PropertyValues): void {
    // One user's notices must not be shown to the next.
    if (this.host !== this.#announcedHost) this.#notices.clear();
    super.update(changed);
  }

  protected override render(): TemplateResult {
    const view = this.#viewContext();
    return html`<div class="frame" part="panel">
      ${view ? keyed(view.host, this.#renderChat(view)) : html`<div class="alone" tabindex="-1">${this.#blockingState() ?? html`<p class="state small">${this.#toolbay.t('agentLoading')}</p>`}</div>`}
      ${this.#notices.renderAnnouncement()}
    </div>`;
  }

  protected override updated(): void {
    const { host } = this;
    if (host !== this.#announcedHost) {
      this.#announcedHost = host;
      emit(this, 'agent-host', { host }, { cancelable: false });
    }
  }

  get #session(): ChatSession | undefined {
    return this.#sessions.session;
  }

  get #shown(): Chat | undefined {
    return this.#session?.signedIn?.chats.shown;
  }

  #viewContext(): ViewContext | undefined {
    const { signedIn, model } = this.#session ?? {};
    if (!signedIn || !model) return undefined;
    const { host, chats } = signedIn;
    const chat = chats.shown;
    // Chats from before stay readable when there is no longer a model.
    if (this.#blockingState() && chats.list.every(({ agent }) => agent.turns.length === 0)) return undefined;
    return {
      host,
      chats,
      chat,
      t: this.#toolbay.t,
      strings: this.#toolbay.strings,
      send: (request) => void this.#sender.send(request),
      resume: () => void this.#sender.resume(chat),
      showNotice: (text, undo) => this.#notices.show(text, undo),
      announce: (text) => this.#notices.announce(text),
      update: (focus) => this.#focus.update(focus),
    };
  }

  #blockingState(): TemplateResult | undefined {
    return renderBlockingState(this.#session, this.#toolbay.catalog, this.#toolbay.t);
  }

  #renderChat(view: ViewContext): TemplateResult {
    const { chat, host, t } = view;
    const isDebugging = this.debug && this.#isDebugging;
    const hasTurns = chat.agent.turns.length > 0;
    const blockingState = this.#blockingState();
    const toggleDebug = async (): Promise<void> => {
      await import('../mcp-debug/index.js');
      this.#isDebugging = !isDebugging;
      this.requestUpdate();
    };
    const more = html`${this.debug ? html`<button class="icon-button" aria-label=${t('agentDebug')} title=${t('agentDebug')} aria-pressed=${isDebugging} @click=${toggleDebug}>${icon(PULSE)}</button>` : nothing}<slot name="actions"></slot>`;
    // Not a live region: a screen reader would read each piece of a stream. The whole answer is announced at its end.
    const log = html`<div class="log" part="log" role="log" aria-live="off" aria-label=${t('agentConversation')} tabindex="0"
      @scroll=${this.#autoScroll.handleScroll} @click=${this.#handleLogClick}>
      <div class="turns">${renderTurns(view)}${blockingState ?? (hasTurns ? nothing : renderWelcome(view, this.suggestions))}</div>
    </div>`;
    // Not `keyed`, which removes the old nodes without telling their directives, so no app would be told to close.
    const ownLog = repeat(
      [chat],
      (shown) => shown,
      () => log,
    );
    const latest = (): void => {
      this.#autoScroll.resume();
      this.#focus.update('.log');
    };
    return html`${this.#tabs.render(view, more)}
      <div class="panel" id="panel" role="tabpanel" aria-labelledby="tab-${chat.id}">
        <div class="view">
          ${ownLog}
          ${this.#autoScroll.isFollowing || !hasTurns ? nothing : html`<button class="button latest" aria-label=${t('agentLatest')} title=${t('agentLatest')} @click=${latest}>${icon(DOWN)}</button>`}
        </div>
        ${isDebugging ? html`<mcp-debug .trace=${host.trace}></mcp-debug>` : nothing}
        <div class="dock">${this.#notices.renderNotices(view.chats)}${blockingState ? nothing : this.#renderComposer(view)}</div>
      </div>`;
  }

  #renderComposer(view: ViewContext): TemplateResult {
    const { contexts = [], model } = this.#session ?? {};
    const { agent } = view.chat;
    // The host's store also lists the tools that only this element was given.
    const store = this.pageTools?.length ? this.#session?.signedIn?.pickerStore : undefined;
    const picker = this.#toolbay.catalog ? html`<tools-popover .store=${store}></tools-popover>` : nothing;
    return html`${renderComposer(view, { contexts, labels: this.contextLabels, picker })}
      <div class="meter">
        <token-usage part="usage" ?hidden=${agent.turns.length === 0 && !model?.budget} .agent=${agent} .budget=${model?.budget}></token-usage>
        <bdi class="small clip">${this.model || model?.model}</bdi>
      </div>`;
  }

  #handleLogClick(event: Event): void {
    const opens = (node: EventTarget): boolean => node instanceof Element && node.matches('[aria-expanded], summary');
    if (event.composedPath().some(opens)) this.#autoScroll.release();
  }

  #handleTurn(chat: Chat, turn: Turn): void {
    this.#notices.announceTurn(chat, chat === this.#shown, turn);
    if (turn.status === 'running') return;
    if (this.#session?.model?.budget || turn.error) void this.#session?.refresh();
    emit(this, 'agent-turn', { agent: chat.id, turn }, { cancelable: false });
  }

  #updateAtNextFrame(): void {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.requestUpdate());
  }
}
