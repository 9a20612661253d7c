import { html, LitElement, nothing, type PropertyValues, type TemplateResult } from 'lit';
import { property } from 'lit/decorators.js';
import type { JsonObject } from '../../../core/json.js';
import type { ToolResult } from '../../../core/wire.js';
import type { ConsentHandler } from '../../agent/consent.js';
import type { HostTool } from '../../agent/conversation.js';
import type { Host } from '../../agent/host-types.js';
import { ToolbayController } from '../../controllers/toolbay-controller.js';
import { emit } from '../../events.js';
import type { Strings } from '../../strings/translate.js';
import { baseStyles } from '../../theme/base-styles.js';
import { formStyles } from '../../theme/form-styles.js';
import { ALERT, icon } from '../../theme/icons.js';
import { AppFrame } from './app-frame.js';
import { type AppHost, answerApp, type DisplayMode } from './app-requests.js';
import { type AppResource, openAppServer } from './app-server.js';
import { probeStyles, readTheme, renderProbes } from './app-theme.js';
import { appUriOf } from './app-uri.js';
import { Confirmations } from './confirmations.js';
import { APP_STRINGS } from './strings.js';
import { styles } from './styles.js';

const WINDOW = 'M2 3h12v10H2zm0 3h12';
const EXPAND = 'M9.5 2.5h4v4m0-4L9 7M6.5 13.5h-4v-4m0 4L7 9';
const COLLAPSE = 'M13 7H9V3m0 4 4.5-4.5M3 9h4v4m0-4-4.5 4.5';
/** Until the app says what it needs. */
const FIRST_HEIGHT = 240;
const MAX_HEIGHT = 10_000;
/** The sandbox posts its first message before its frame has loaded, so this is only for the message to arrive. */
const SANDBOX_WAIT_MS = 10_000;

/** One run of the app, from reading its resource to its teardown. */
interface AppInstance {
  readonly stop: AbortController;
  readonly host: Host;
  readonly tool: HostTool;
  resource?: AppResource;
  frame?: AppFrame;
  /** The display modes that the app has, when it says. */
  modes?: unknown[];
  /** What the app has been told so far: each part of the context as JSON, and how much of the call. */
  context: Record<string, string>;
  sent?: 'input' | 'end';
  height: number;
  isLoaded?: boolean;
  /** The user has ended its fullscreen, so only the user may begin it again. */
  userLeftFullscreen?: boolean;
}

/**
 * A tool's MCP App, in a sandboxed frame. The app gets the call's arguments and result, and may call its own server's
 * tools under the user's switches. It opens a link or sends a message only when the user agrees.
 *
 * @tag mcp-app
 * @slot - Under the app, also while it fills the window: a question about one of its calls, say.
 * @csspart panel - The box around the app.
 * @csspart bar - The strip that marks it as an app, and names the hosts that it can reach.
 * @csspart stage - What holds the frame. Its `max-height` is the app's.
 * @csspart offer - A link or a message that waits for the user.
 * @csspart error - Why the app could not be shown.
 * @fires {AppMessageEvent} app-message - The user agreed to send the app's message. Cancel it to tell the app that it was not sent.
 * @fires {AppLinkEvent} app-link - The user agreed to open a link. Cancel it to open the link yourself.
 * @fires {AppContextEvent} app-context - The app has something for the model to know in later turns.
 * @fires {AppLogEvent} app-log - The app logged something.
 */
export class McpApp extends LitElement {
  static override styles = [baseStyles, formStyles, probeStyles, styles];

  /** From `createHost` in `toolbay/agent`, with a gateway. */
  @property({ attribute: false }) host?: Host;
  /** One of the host's tools that has an app. */
  @property({ attribute: false }) tool?: HostTool;
  /** The call's arguments. The app is sent them once. JSON as an attribute. */
  @property({ type: Object }) arguments?: JsonObject;
  /** What the tool answered. Another result starts the app afresh. JSON as an attribute. */
  @property({ type: Object }) result?: ToolResult;
  /** Tells the app that the call will have no result. */
  @property({ type: Boolean }) cancelled = false;
  // Not `onConsent`, as on a host: React would take that for an event's listener.
  /** Is asked when one of the app's calls needs consent. Default: the host's `onConsent`. */
  @property({ attribute: false }) askConsent?: ConsentHandler;
  /** Replacements for any of the strings, by key. JSON as an attribute. */
  @property({ type: Object }) strings?: Partial<Strings>;

  readonly #toolbay = new ToolbayController(this, APP_STRINGS, { watch: () => [] });
  readonly #confirmations = new Confirmations(this);
  #instance?: AppInstance;
  #mode: DisplayMode = 'inline';
  #failure?: string;
  #isClosed = false;
  #wasSeen = false;
  #observers: { disconnect(): void }[] = [];

  /** Tells the app that it is being closed, and resolves when it has answered or two seconds have passed. */
  close(): Promise<void> {
    this.#isClosed = true;
    return this.#stop();
  }

  override connectedCallback(): void {
    super.connectedCallback();
    this.#isClosed = this.#wasSeen = false;
    // A long conversation may hold many apps, so each starts when it is first seen.
    const seen = new IntersectionObserver((entries) => {
      if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
      seen.disconnect();
      this.#wasSeen = true;
      this.requestUpdate();
    });
    seen.observe(this);
    const resized = new ResizeObserver(() => this.#sendContext());
    // What a click in a tall app asks of the user would be out of sight. Without a click, an app cannot move the page.
    const asked = new ResizeObserver(() => {
      const asks = this.#part('asks');
      if (asks.clientHeight > 0 && navigator.userActivation?.isActive) asks.scrollIntoView({ block: 'nearest' });
    });
    this.#observers = [seen, resized, asked];
    void this.updateComplete.then(() => {
      if (!this.#observers.includes(asked)) return;
      resized.observe(this.#part('stage'));
      asked.observe(this.#part('asks'));
    });
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    for (const observer of this.#observers.splice(0)) observer.disconnect();
    void this.#stop();
  }

  protected override willUpdate(changed: PropertyValues<this>): void {
    const { host, tool } = this;
    const before = changed.has('tool') ? changed.get('tool') : tool;
    const isOtherTool = before?.name !== tool?.name || appUriOf(before) !== appUriOf(tool);
    if (changed.has('host') || isOtherTool || (changed.has('result') && this.#instance?.sent === 'end')) this.#reset();
    const isWanted = this.isConnected && this.#wasSeen && !this.#isClosed && this.#failure === undefined;
    if (host && tool && isWanted && !this.#instance) void this.#start(host, tool);
  }

  protected override updated(): void {
    this.#sendCall();
    this.#sendContext();
  }

  #part(name: string): HTMLElement {
    return this.renderRoot.querySelector(`.${name}`) as HTMLElement;
  }

  #reset(): void {
    void this.#stop();
    this.#isClosed = false;
    this.#failure = undefined;
  }

  async #stop(): Promise<void> {
    const instance = this.#instance;
    this.#instance = undefined;
    this.#confirmations.end();
    if (this.#mode !== 'inline') this.#setMode('inline');
    this.requestUpdate();
    instance?.stop.abort();
    await instance?.frame?.close();
  }

  #fail(instance: AppInstance, reason: string): void {
    if (instance !== this.#instance) return;
    this.#failure = reason;
    void this.#stop();
  }

  async #start(host: Host, tool: HostTool): Promise<void> {
    const { t } = this.#toolbay;
    const instance: AppInstance = { stop: new AbortController(), host, tool, context: {}, height: FIRST_HEIGHT };
    this.#instance = instance;
    const server = await openAppServer(host, tool, t, instance.stop.signal).catch((error) =>
      this.#fail(instance, error.message),
    );
    if (!server || instance !== this.#instance) return;
    const appHost = this.#hostFor(instance, server);
    const frame = new AppFrame(server.resource, {
      onRequest: (method, params, signal) => answerApp(appHost, method, params, signal),
      onNotification: (method, params) =>
        instance === this.#instance && this.#handleNotification(instance, method, params),
    });
    const blocked = (): void => {
      if (!frame.isSandboxReady) this.#fail(instance, t('appBlocked', { origin: server.resource.sandboxUrl.origin }));
    };
    frame.element.addEventListener('load', () => setTimeout(blocked, SANDBOX_WAIT_MS));
    frame.element.title = this.#title;
    Object.assign(instance, { frame, resource: server.resource });
    this.#part('stage').append(frame.element);
    this.requestUpdate();
  }

  #hostFor(instance: AppInstance, server: AppHost['server']): AppHost {
    // While it is being torn down, an app may still call tools, but the user cannot see it.
    const isShown = (): boolean => instance === this.#instance;
    return {
      server,
      begin: (modes) => {
        const context = this.#context();
        // An app that has reloaded itself is told everything again.
        Object.assign(instance, { modes, sent: undefined });
        if (instance.frame) instance.frame.isInitialized = false;
        this.#takeContextChanges(instance, context);
        return { ...context, toolInfo: { tool: instance.tool.definition } };
      },
      callTool: (name, args, signal) =>
        instance.host.callTool(name, args, { app: instance.tool, signal, onConsent: this.askConsent }),
      confirm: async (confirmation) => isShown() && this.#confirmations.ask(confirmation),
      setContext: (text) => isShown() && emit(this, 'app-context', { text }, { cancelable: false }),
      askForMode: (mode) => {
        // Only after the user has acted: a page that takes the whole window can pass for the site.
        const mayExpand =
          instance.modes?.includes(mode) !== false &&
          navigator.userActivation?.isActive &&
          !instance.userLeftFullscreen;
        if (isShown() && (mode === 'inline' || (mode === 'fullscreen' && mayExpand))) this.#setMode(mode);
        return this.#mode;
      },
    };
  }

  #handleNotification(instance: AppInstance, method: string, { height, level, data }: JsonObject): void {
    if (method === 'ui/notifications/sandbox-proxy-ready') instance.isLoaded = true;
    else if (method === 'ui/notifications/request-teardown') void this.close();
    else if (method === 'notifications/message') {
      emit(this, 'app-log', { level: String(level), data }, { cancelable: false });
    } else if (method === 'ui/notifications/size-changed' && Number.isFinite(height) && this.#mode === 'inline') {
      instance.height = Math.max(0, Math.min(MAX_HEIGHT, Math.ceil(height as number)));
    }
    this.requestUpdate();
  }

  #setMode(mode: DisplayMode): void {
    // The top layer, because no ancestor can clip it, and the frame need not move, which would reload it.
    const box = this.#part('box');
    this.#mode = mode;
    box.popover = mode === 'inline' ? null : 'manual';
    if (box.popover) box.togglePopover(true);
    this.requestUpdate();
  }

  #toggleMode(): void {
    if (this.#instance) this.#instance.userLeftFullscreen = this.#mode !== 'inline';
    this.#setMode(this.#mode === 'inline' ? 'fullscreen' : 'inline');
  }

  #context(): Record<string, unknown> {
    const stage = this.#part('stage');
    const { maxHeight } = getComputedStyle(stage);
    const limit = { maxHeight: maxHeight.endsWith('px') ? Number.parseFloat(maxHeight) : MAX_HEIGHT };
    return {
      ...readTheme(this.#part('probes')),
      displayMode: this.#mode,
      availableDisplayModes: ['inline', 'fullscreen'],
      containerDimensions: {
        width: stage.clientWidth,
        ...(this.#mode === 'inline' ? limit : { height: stage.clientHeight }),
      },
      locale: this.#toolbay.lang,
      timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
      platform: 'web',
      deviceCapabilities: { touch: navigator.maxTouchPoints > 0, hover: matchMedia('(hover)').matches },
    };
  }

  /** The parts of the context that the app does not have yet. From now on it counts as having them. */
  #takeContextChanges(instance: AppInstance, context: Record<string, unknown>): [string, unknown][] {
    const changed = Object.entries(context).filter(([key, value]) => instance.context[key] !== JSON.stringify(value));
    for (const [key, value] of changed) instance.context[key] = JSON.stringify(value);
    return changed;
  }

  #sendContext(): void {
    const instance = this.#instance;
    if (!instance?.frame?.isInitialized) return;
    const changed = this.#takeContextChanges(instance, this.#context());
    if (changed.length > 0) instance.frame.notify('ui/notifications/host-context-changed', Object.fromEntries(changed));
  }

  #sendCall(): void {
    const instance = this.#instance;
    if (!instance?.frame?.isInitialized || instance.sent === 'end') return;
    const hasEnded = this.result || this.cancelled;
    if (!instance.sent && (this.arguments || hasEnded)) {
      instance.frame.notify('ui/notifications/tool-input', { arguments: this.arguments ?? {} });
      instance.sent = 'input';
    }
    if (hasEnded) instance.sent = 'end';
    if (this.cancelled) instance.frame.notify('ui/notifications/tool-cancelled', { reason: 'The call was cancelled.' });
    else if (this.result) instance.frame.notify('ui/notifications/tool-result', this.result);
  }

  get #title(): string {
    return this.#toolbay.t('appTitle', { tool: this.tool?.definition.title ?? this.tool?.name ?? '' });
  }

  protected override render(): TemplateResult {
    const instance = this.#instance;
    const handleKeydown = ({ key }: KeyboardEvent): void => {
      if (key === 'Escape' && this.#mode !== 'inline') this.#toggleMode();
    };
    return html`${renderProbes(() => this.#sendContext())}
      <div class="box ${instance?.resource?.prefersBorder === false ? 'bare' : ''}" part="panel" role="group" aria-label=${this.#title} @keydown=${handleKeydown}>
        ${this.#renderBar()}${this.#renderState()}
        <div class="stage" part="stage" .style=${`height:${instance?.isLoaded ? instance.height : 0}px`}></div>
        <div class="asks" aria-live="polite">${this.#confirmations.render(this.#toolbay.t)}<slot></slot></div>
      </div>`;
  }

  #renderBar(): TemplateResult {
    const { t } = this.#toolbay;
    const sources = Object.values(this.#instance?.resource?.csp ?? {}).flat();
    const hosts = [...new Set(sources.map((source) => source.replace(/^\w+:\/\/|\/.*$/g, '')))].join(', ');
    const isInline = this.#mode === 'inline';
    const label = t(isInline ? 'appExpand' : 'appCollapse');
    const canToggle = !isInline || this.#instance?.userLeftFullscreen || this.#instance?.modes?.includes('fullscreen');
    return html`<div class="bar" part="bar">
      ${icon(WINDOW)}
      <span class="small">${isInline ? nothing : html`<b>${this.#title}</b> · `}${t('appSandboxed')}${hosts && ` · ${t('appReaches', { hosts })}`}</span>
      ${canToggle ? html`<button class="icon-button" aria-label=${label} title=${label} @click=${this.#toggleMode}>${icon(isInline ? EXPAND : COLLAPSE)}</button>` : nothing}
    </div>`;
  }

  #renderState(): unknown {
    const { t } = this.#toolbay;
    const again = (label: string): TemplateResult =>
      html`<button class="button small" @click=${() => this.#reset()}>${label}</button>`;
    if (this.#failure !== undefined) {
      return html`<div class="notice danger" part="error" role="alert">${icon(ALERT)}<span>${t('appFailed', { reason: this.#failure })}</span>${again(t('appRetry'))}</div>`;
    }
    if (this.#isClosed)
      return html`<p class="state"><span class="small">${t('appClosed')}</span>${again(t('appReopen'))}</p>`;
    return this.#instance?.isLoaded
      ? nothing
      : html`<p class="state" role="status"><span class="small">${t('appLoading')}</span></p>`;
  }
}
