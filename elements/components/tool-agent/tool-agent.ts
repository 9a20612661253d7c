import { html, LitElement, nothing, type PropertyValues, type TemplateResult } from 'lit';
import { property } from 'lit/decorators.js';
import { keyed } from 'lit/directives/keyed.js';
import { repeat } from 'lit/directives/repeat.js';
import type { Approval } from '../../../core/approval-wire.js';
import type { Tool } from '../../../core/create-tool.js';
import type { Turn } from '../../agent/conversation.js';
import type { Host } from '../../agent/host-types.js';
import type { ModelFunction } from '../../agent/model/model.js';
import type { GetToken } from '../../client/transport.js';
import { ToolbayController } from '../../controllers/toolbay-controller.js';
import { emit } from '../../events.js';
import { markdownStyles } from '../../markdown/markdown-styles.js';
import { describeFailure } from '../../picker/notices.js';
import type { ToolStore } from '../../state/tool-store.js';
import { PICKER_STRINGS } from '../../strings/picker-strings.js';
import type { Strings } from '../../strings/translate.js';
import { baseStyles } from '../../theme/base-styles.js';
import { formStyles } from '../../theme/form-styles.js';
import { CROSS, icon } from '../../theme/icons.js';
import { claimApprovals, tellClaimsChanged } from '../tool-approval/claims.js';
import type { Chat } from './chat.js';
import { drawComposer } from './composer.js';
import { FollowEnd } from './follow-end.js';
import { DOWN, PULSE } from './icons.js';
import type { Scene } from './scene.js';
import { Session } from './session.js';
import { drawSetup, drawUnavailable, drawWelcome } from './states.js';
import { AGENT_STRINGS } from './strings.js';
import { styles } from './styles.js';
import { TabBar } from './tab-bar.js';
import { answerOf, drawTurns } from './turn-view.js';

/** A request that the provider refuses for its length would stay in the history, and fail those after it too. */
const MAX_REQUEST_LENGTH = 50_000;
const MAX_SPOKEN_LENGTH = 2000;

const same = (a: readonly unknown[], b: readonly unknown[]): boolean =>
  a.length === b.length && a.every((value, index) => value === b[index]);

/**
 * A chat with an assistant that uses exactly the tools that are switched on. It has up to five agents in tabs, and
 * keeps each user's chats in the browser. The user needs the scopes `read` and `call`.
 *
 * @tag tool-agent
 * @slot empty - Replaces the greeting of a new chat.
 * @slot setup - Replaces the advice on how to set up a model.
 * @slot actions - Buttons at the end of the row of tabs.
 * @csspart frame - The box around it all.
 * @csspart bar - The row of tabs.
 * @csspart tab - One chat's tab.
 * @csspart log - The scrolling conversation.
 * @csspart state - The greeting, or why there can be no chat.
 * @csspart suggestion - One of the `suggestions`.
 * @csspart turn - A request and all that came of it.
 * @csspart request - The user's message.
 * @csspart answer - The model's words.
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
export class ToolAgent extends LitElement {
  static override styles = [baseStyles, formStyles, markdownStyles, styles];

  /** The gateway's address. Not needed inside a provider. */
  @property() gateway?: string;
  /** The user's JWT or personal token. With no token, same-origin cookies sign the user in. */
  @property() token?: string;
  /** Returns the user's token, and is asked again after a 401. */
  @property({ attribute: false }) getToken?: GetToken;
  /** Pins a profile, with `gateway`. */
  @property() profile?: string;
  /** A local store, in place of a gateway. It needs a `modelFunction`. */
  @property({ attribute: false }) store?: ToolStore;
  /** Replacements for any of the strings, by key. JSON as an attribute. */
  @property({ type: Object }) strings?: Partial<Strings>;
  /** Tools from `toolbay/page` that run in this page, beside its WebMCP tools. */
  @property({ attribute: false }) pageTools?: readonly Tool[];
  /** Answers Chat Completions requests in place of the gateway's model. */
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
    { provide: true, watch: () => this.#news },
  );
  readonly #tabs = new TabBar();
  readonly #end = new FollowEnd(this, '.log', 'tool-call:has(> .question)');
  #session?: Session;
  #inputs: unknown[] = [];
  #heard: unknown[] = [];
  #tools: readonly Tool[] = [];
  #toldHost?: Host;
  #listening?: AbortController;
  #notice?: { text: string; undo?: () => void };
  #spoken = { text: '' };
  #focusNext?: string;
  #focused?: Element | null;
  #wasAsking = false;
  #isDebugging = false;
  #frame = 0;

  /**
   * The host from `toolbay/agent`, once the user is known: for its trace, and the page's resources and prompts.
   * @readonly
   */
  get host(): Host | undefined {
    return this.#session?.signedIn?.host;
  }

  /** Sends a request in the chat that is shown. Resolves to the turn once it has ended, or to undefined if it was not sent. */
  async send(request: string): Promise<Turn | undefined> {
    await this.updateComplete;
    if (!this.#session?.signedIn) await this.#session?.refresh();
    return this.#send(String(request));
  }

  /** Stops the agent that is shown. */
  stop(): void {
    this.#session?.signedIn?.chats.shown.agent.stop();
  }

  /** Closes the user's chats and deletes them from the browser. Call it before they sign out. */
  forget(): void {
    const chats = this.#session?.signedIn?.chats;
    this.#notice = undefined;
    for (const chat of chats?.list ?? []) chats?.remove(chat);
    this.host?.trace.clear();
  }

  /** Moves focus to the message field, once there is one. */
  override focus(): void {
    this.#update('textarea');
  }

  override connectedCallback(): void {
    super.connectedCallback();
    this.#listening = new AbortController();
    const { signal } = this.#listening;
    const flush = (): void => this.#session?.signedIn?.chats.flush();
    document.addEventListener('visibilitychange', () => (document.hidden ? flush() : this.#session?.refresh()), {
      signal,
    });
    addEventListener('focus', () => this.#session?.check(), { signal });
    addEventListener('pagehide', flush, { signal });
    claimApprovals((approval) => this.#shows(approval), signal);
    // A panel that closes hides its questions, and an inbox has to show them again.
    const sizes = new ResizeObserver(tellClaimsChanged);
    sizes.observe(this);
    signal.addEventListener('abort', () => sizes.disconnect());
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#listening?.abort();
    // Not at once: an element that is being moved comes straight back.
    setTimeout(() => {
      if (this.isConnected) return;
      this.#session?.close();
      this.#session = undefined;
      this.#inputs = [];
      this.requestUpdate();
    });
  }

  protected override update(changed: PropertyValues): void {
    this.#focused = this.shadowRoot?.activeElement;
    if (this.isConnected) this.#connect();
    // Nothing that was said to one user stays for the next.
    if (this.host !== this.#toldHost) [this.#notice, this.#spoken] = [undefined, { text: '' }];
    super.update(changed);
  }

  protected override render(): TemplateResult {
    const scene = this.#scene();
    return html`<div class="frame" part="frame">
      ${scene ? keyed(scene.host, this.#chat(scene)) : html`<div class="alone" tabindex="-1">${this.#obstacle() ?? html`<p class="state small">${this.#toolbay.t('agentLoading')}</p>`}</div>`}
      <div class="unseen" role="status">${keyed(this.#spoken, html`<p>${this.#spoken.text}</p>`)}</div>
    </div>`;
  }

  protected override updated(): void {
    const { host } = this;
    if (host !== this.#toldHost) {
      this.#toldHost = host;
      emit(this, 'agent-host', { host }, { cancelable: false });
    }
    const chat = this.#session?.signedIn?.chats.shown;
    const isAsking = !!chat?.agent.isRunning && chat.questions.size > 0;
    if (isAsking || this.#wasAsking) tellClaimsChanged();
    this.#wasAsking = isAsking;
    // The button that was pressed may have gone with its question or its notice.
    const wanted = this.#focusNext ?? (this.#focused && !this.#focused.isConnected ? 'textarea' : undefined);
    const target = wanted && this.renderRoot.querySelector<HTMLElement>(wanted);
    if (target) target.focus();
    if (target || this.#obstacle()) this.#focusNext = undefined;
  }

  /** What the catalog says of the connection: after either changes, the user or the contexts may be others. */
  get #news(): unknown[] {
    const { catalog } = this.#toolbay;
    return [catalog?.groups, catalog?.failure];
  }

  #connect(): void {
    const store = this.#toolbay.catalog?.store;
    const { user, storageKey, ephemeral, modelFunction } = this;
    const inputs = [store, user, storageKey, ephemeral, !modelFunction];
    const tools = Array.isArray(this.pageTools) ? this.pageTools : [];
    const hasOtherTools = !same(tools, this.#tools);
    this.#tools = [...tools];
    if (!same(inputs, this.#inputs)) {
      this.#inputs = inputs;
      this.#heard = [];
      this.#session?.close();
      // Looked up at each use: a framework may make a new function at every render.
      const model: ModelFunction = (...args) => (this.modelFunction as ModelFunction)(...args);
      this.#session = new Session(
        { store, model: modelFunction && model, tools: () => this.#tools, user, storageKey, isEphemeral: ephemeral },
        {
          change: () => this.requestUpdate(),
          progress: () => this.#updateAtNextFrame(),
          turn: (chat, turn) => this.#hearTurn(chat, turn),
          question: (chat) => this.#announceFor(chat, this.#toolbay.t('agentWaiting')),
        },
      );
    } else if (hasOtherTools) this.#session?.retool();
    if (!same(this.#news, this.#heard)) void this.#session?.refresh();
    this.#heard = this.#news;
  }

  #scene(): Scene | undefined {
    const { signedIn, model } = this.#session ?? {};
    if (!signedIn || !model) return undefined;
    const { host, chats } = signedIn;
    const chat = chats.shown;
    // Chats from before stay readable when there is no longer a model.
    if (this.#obstacle() && chats.list.every(({ agent }) => agent.turns.length === 0)) return undefined;
    return {
      host,
      chats,
      chat,
      t: this.#toolbay.t,
      wording: this.#toolbay.strings,
      send: (request) => void this.#send(request),
      resume: () => void this.#begin(chat, () => chat.agent.resume()),
      tell: (text, undo) => this.#tell(text, undo),
      announce: (text) => this.#announce(text),
      update: (focus) => this.#update(focus),
    };
  }

  /** Why nothing can be asked. */
  #obstacle(): TemplateResult | undefined {
    const { t, catalog } = this.#toolbay;
    const { signedIn, model, failure } = this.#session ?? {};
    const check = (): void => {
      catalog?.retry();
      void this.#session?.refresh();
    };
    if (!signedIn || !model) {
      // The catalog knows when a failure to connect is a refusal of the page's origin.
      return failure && drawUnavailable(t, this.#explain(catalog?.failure ?? failure), check);
    }
    if (signedIn.caller?.scopes.includes('call') === false) return drawUnavailable(t, t('agentNeedsCall'), check);
    if (!signedIn.caller && !model.configured && catalog?.failure)
      return drawUnavailable(t, catalog.failure.message, check);
    return model.configured ? undefined : drawSetup(t, !!signedIn.caller, check);
  }

  #explain(failure: Error): string {
    return /^(Gateway|Timeout)Error$/.test(failure.name) ? describeFailure(failure, this.#toolbay.t) : failure.message;
  }

  #chat(scene: Scene): TemplateResult {
    const { chat, host, t } = scene;
    const isDebugging = this.debug && this.#isDebugging;
    const hasTurns = chat.agent.turns.length > 0;
    const obstacle = this.#obstacle();
    const toggleDebug = async (): Promise<void> => {
      await import('../mcp-debug/index.js');
      this.#isDebugging = !isDebugging;
      this.requestUpdate();
    };
    const more = html`${this.debug ? html`<button class="icon-button" aria-label=${t('agentDebug')} title=${t('agentDebug')} aria-pressed=${isDebugging} @click=${toggleDebug}>${icon(PULSE)}</button>` : nothing}<slot name="actions"></slot>`;
    // Not a live region: a screen reader would read each piece of a stream. The whole answer is announced at its end.
    const log = html`<div class="log" part="log" role="log" aria-live="off" aria-label=${t('agentConversation')} tabindex="0"
      @scroll=${this.#end.note} @click=${this.#noteOpening}>
      <div class="turns">${drawTurns(scene)}${obstacle ?? (hasTurns ? nothing : drawWelcome(scene, this.suggestions))}</div>
    </div>`;
    // Not `keyed`, which removes the old nodes without telling their directives, so no app would hear of its end.
    const ownLog = repeat(
      [chat],
      (shown) => shown,
      () => log,
    );
    const latest = (): void => {
      this.#end.resume();
      this.#update('.log');
    };
    return html`${this.#tabs.draw(scene, more)}
      <div class="panel" id="panel" role="tabpanel" aria-labelledby="tab-${chat.id}">
        <div class="view">
          ${ownLog}
          ${this.#end.isFollowing || !hasTurns ? nothing : html`<button class="button latest" aria-label=${t('agentLatest')} title=${t('agentLatest')} @click=${latest}>${icon(DOWN)}</button>`}
        </div>
        ${isDebugging ? html`<mcp-debug .trace=${host.trace}></mcp-debug>` : nothing}
        <div class="dock">${this.#notices(scene)}${obstacle ? nothing : this.#composer(scene)}</div>
      </div>`;
  }

  #composer(scene: Scene): TemplateResult {
    const { contexts = [], model } = this.#session ?? {};
    const { agent } = scene.chat;
    // The host's store also lists the tools that only this element was given.
    const store = this.#tools.length > 0 ? this.#session?.signedIn?.pickerStore : undefined;
    const picker = this.#toolbay.catalog ? html`<tools-popover .store=${store}></tools-popover>` : nothing;
    return html`${drawComposer(scene, { contexts, labels: this.contextLabels, picker })}
      <div class="meter">
        <token-usage part="usage" ?hidden=${agent.turns.length === 0 && !model?.budget} .agent=${agent} .budget=${model?.budget}></token-usage>
        <bdi class="small clip">${this.model || model?.model}</bdi>
      </div>`;
  }

  #notices({ chats, t }: Scene): TemplateResult {
    const { text, undo } = this.#notice ?? {};
    const dismiss = (): void => {
      this.#notice = undefined;
      this.requestUpdate();
    };
    const takeBack = (): void => {
      dismiss();
      undo?.();
    };
    const notice = html`<div class="notice" part="notice">
      <span>${text}</span>
      ${undo ? html`<button class="button small" @click=${takeBack}>${t('agentUndo')}</button>` : nothing}
      <button class="icon-button" aria-label=${this.#toolbay.t('dismiss')} @click=${dismiss}>${icon(CROSS)}</button>
    </div>`;
    return html`${chats.isUnsaved ? html`<p class="notice warning" part="notice" role="status"><span>${t('agentNotSaved')}</span></p>` : nothing}
      ${text ? notice : nothing}`;
  }

  #noteOpening(event: Event): void {
    const opens = (node: EventTarget): boolean => node instanceof Element && node.matches('[aria-expanded], summary');
    if (event.composedPath().some(opens)) this.#end.release();
  }

  /** With no request, the draft. */
  async #send(given?: string): Promise<Turn | undefined> {
    const { t } = this.#toolbay;
    const chat = this.#session?.signedIn?.chats.shown;
    const draft = chat?.draft ?? '';
    const request = (given ?? draft).trim();
    if (!chat || !request || chat.isStarting || this.#obstacle()) return undefined;
    if (chat.agent.isRunning) return void this.#tell(t('agentBusy'));
    if (request.length > MAX_REQUEST_LENGTH) {
      return void this.#tell(t('agentTooLong', { length: request.length, count: MAX_REQUEST_LENGTH }));
    }
    if (!emit(this, 'agent-send', { agent: chat.id, request })) return undefined;
    return this.#begin(chat, () => {
      // What was typed since then stays.
      if (given === undefined && chat.draft.startsWith(draft)) chat.draft = chat.draft.slice(draft.length);
      return chat.agent.send(request);
    });
  }

  /** One user's history must not go to the model in another's name, so the user is checked first. */
  async #begin(chat: Chat, run: () => Promise<Turn>): Promise<Turn | undefined> {
    if (chat.isStarting || chat.agent.isRunning) return undefined;
    chat.isStarting = true;
    this.requestUpdate();
    const failure = await this.#session?.check();
    chat.isStarting = false;
    this.requestUpdate();
    if (!this.#session?.signedIn?.chats.list.includes(chat)) return undefined;
    if (failure) return void this.#tell(this.#toolbay.t('agentNotSent', { reason: this.#explain(failure) }));
    const { system, model, maxSteps, maxMessages } = this;
    Object.assign(chat.agent.settings, { system, model, maxSteps, maxMessages });
    this.#notice = undefined;
    this.#end.resume();
    return run();
  }

  #hearTurn(chat: Chat, turn: Turn): void {
    const { t } = this.#toolbay;
    if (turn.status === 'running') return void this.#announce(t('agentWorking'));
    const answer = chat.isUnread ? t('agentUnread') : answerOf(turn).slice(0, MAX_SPOKEN_LENGTH) || t('agentSilent');
    this.#announceFor(chat, turn.error?.message ?? (turn.status === 'stopped' ? t('agentStopped') : answer));
    if (this.#session?.model?.budget || turn.error) void this.#session?.refresh();
    emit(this, 'agent-turn', { agent: chat.id, turn }, { cancelable: false });
  }

  #shows({ id }: Approval): boolean {
    const questions = [...(this.#session?.signedIn?.chats.shown.questions ?? [])];
    return (
      questions.some(({ request }) => request.kind === 'approval' && request.approval === id) && this.checkVisibility()
    );
  }

  #announceFor(chat: Chat, status: string): void {
    const isShown = chat === this.#session?.signedIn?.chats.shown;
    this.#announce(isShown ? status : this.#toolbay.t('agentNews', { name: chat.title, status }));
  }

  #announce(text: string): void {
    this.#spoken = { text };
    this.requestUpdate();
  }

  #tell(text: string, undo?: () => void): void {
    this.#notice = { text, undo };
    this.#announce(text);
  }

  #updateAtNextFrame(): void {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.requestUpdate());
  }

  #update(focus?: string): void {
    this.#focusNext = focus ?? this.#focusNext;
    this.requestUpdate();
  }
}
