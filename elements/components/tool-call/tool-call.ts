import { html, nothing, type PropertyValues, type TemplateResult } from 'lit';
import { property } from 'lit/decorators.js';
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import type { Progress, ToolResult } from '../../../core/wire.js';
import type { CallOptions } from '../../client/call-tool.js';
import { ConnectedElement } from '../../connected-element.js';
import { ToolbayController } from '../../controllers/toolbay-controller.js';
import { emit } from '../../events.js';
import { clientOf } from '../../state/client-of.js';
import { baseStyles } from '../../theme/base-styles.js';
import { ALERT, CHEVRON, icon } from '../../theme/icons.js';
import { jsonTree, treeStyles } from '../tool-result/json-tree.js';
import { RESULT_STRINGS } from '../tool-result/strings.js';
import { ResultViewState } from '../tool-result/view-state.js';
import type { CallEndEvent } from './events.js';
import { formatDuration, Stopwatch } from './stopwatch.js';
import { CALL_STRINGS } from './strings.js';
import { styles } from './styles.js';

const RING = 'M14 8a6 6 0 1 0 0 .01';
const STATUSES = {
  idle: { word: 'callIdle', tone: '', path: RING },
  waiting: { word: 'callWaiting', tone: 'warning', path: `${RING}M8 5v3l2 1.5` },
  running: { word: 'callRunning', tone: 'busy', path: 'M14 8a6 6 0 1 1-6-6' },
  done: { word: 'callDone', tone: 'success', path: `${RING}M5.5 8.2l1.8 1.8 3.2-3.7` },
  failed: { word: 'callFailed', tone: 'danger', path: ALERT },
  denied: { word: 'callDenied', tone: '', path: `${RING}M5.5 8h5` },
  cancelled: { word: 'callCancelled', tone: '', path: `${RING}M3.8 3.8l8.4 8.4` },
} as const;

/**
 * One call, live: its arguments, progress, duration and result, and a way to cancel it. `run()` makes the call.
 * To show a call that you make yourself, set `status`, `progress` and `result`, and listen for `call-cancel`.
 *
 * @tag tool-call
 * @slot - Under the header, open or not: a question to the user, say.
 * @slot actions - Buttons at the end of the header.
 * @slot result - Replaces the result.
 * @csspart card - The whole card.
 * @csspart header - The button that opens the card.
 * @csspart name - The tool's name.
 * @csspart status - The status, in words.
 * @csspart duration - How long the call has taken.
 * @csspart cancel - The Cancel button.
 * @csspart progress - The progress bar.
 * @csspart arguments - The section with the arguments.
 * @csspart result - The section with the result.
 * @csspart error - Why the call was refused or lost.
 * @fires {CallStartEvent} call-start - Before `run()` makes the call. Cancellable.
 * @fires {CallCancelEvent} call-cancel - Before the call is cancelled. Cancel the event to let it go on.
 * @fires {CallEndEvent} call-end - When a call that `run()` made has ended, in any way.
 */
export class ToolCall extends ConnectedElement {
  static override styles = [baseStyles, treeStyles, styles];

  /** Pins a profile. Without one, it follows the user's active profile. */
  @property() profile?: string;
  /** The tool's name in the gateway. */
  @property() tool = '';
  /** Shown in place of the name. */
  @property() label?: string;
  /** The call's arguments. JSON as an attribute. */
  @property({ type: Object }) arguments?: JsonObject;
  /** Where the call stands. `waiting` is for one that needs consent or its turn. */
  @property({ reflect: true }) status: 'idle' | 'waiting' | 'running' | 'done' | 'failed' | 'denied' | 'cancelled' =
    'idle';
  /** The latest progress that the tool reported. JSON as an attribute. */
  @property({ type: Object }) progress?: Progress;
  /** What the tool answered. JSON as an attribute. */
  @property({ type: Object }) result?: ToolResult;
  /** Why the call was refused or lost. */
  @property() error?: string;
  /** In milliseconds. Without it, the card shows how long `status` was `running`. */
  @property({ type: Number }) duration?: number;
  /** Shows the arguments and the result. */
  @property({ type: Boolean, reflect: true }) open = false;

  readonly #toolbay = new ToolbayController(
    this,
    { ...CALL_STRINGS, ...RESULT_STRINGS },
    { provide: true, watch: () => [] },
  );
  readonly #viewState = new ResultViewState(this, this.#toolbay.t);
  readonly #stopwatch = new Stopwatch(this);
  #call?: AbortController;

  /**
   * Calls the tool through the gateway, or through `call` if given, in place of any call under way. Resolves to
   * what `call-end` carries, or to undefined when `call-start` was cancelled. It never rejects.
   */
  async run(call?: (options: CallOptions) => Promise<ToolResult>): Promise<CallEndEvent['detail'] | undefined> {
    const { tool } = this;
    const args = this.arguments ?? {};
    if (!emit(this, 'call-start', { tool, arguments: args })) return undefined;
    this.#call?.abort();
    const current = new AbortController();
    const { signal } = current;
    const started = performance.now();
    this.#call = current;
    this.progress = this.result = this.error = this.duration = undefined;
    this.status = 'running';
    this.#stopwatch.start();

    const onProgress = (progress: Progress): void => {
      if (this.#call === current && !signal.aborted) this.progress = progress;
    };
    let outcome: Pick<CallEndEvent['detail'], 'status' | 'result' | 'error'>;
    try {
      // A function that ignores its signal must not keep the card running.
      const aborted = new Promise<never>((_, reject) => signal.addEventListener('abort', reject));
      const options = { signal, onProgress };
      const result = await Promise.race([call ? call(options) : this.#callGateway(tool, args, options), aborted]);
      outcome = { status: result.isError ? 'failed' : 'done', result };
    } catch (cause) {
      const error = cause instanceof Error ? cause : new Error(String(cause));
      outcome = signal.aborted ? { status: 'cancelled' } : { status: 'failed', error };
    }
    const end = { tool, duration: performance.now() - started, ...outcome };
    if (this.#call === current) {
      this.#call = undefined;
      this.status = end.status;
      this.result = end.result;
      this.error = end.error?.message;
      this.duration = end.duration;
    }
    emit(this, 'call-end', end, { cancelable: false });
    return end;
  }

  /** Cancels a call that is waiting or running, as its button does. */
  cancel(): void {
    if (!this.#isLive || !emit(this, 'call-cancel', { tool: this.tool })) return;
    this.#call?.abort();
    this.status = 'cancelled';
  }

  get #isLive(): boolean {
    return this.status === 'running' || this.status === 'waiting';
  }

  async #callGateway(tool: string, args: JsonObject, options: CallOptions): Promise<ToolResult> {
    // The gateway is looked up in an update, which an element outside the page never gets.
    if (this.isConnected) await this.updateComplete;
    const client = clientOf(this.#toolbay.catalog?.store);
    if (!client) throw new Error(this.#toolbay.t('callNeedsGateway'));
    if (!tool) throw new Error(this.#toolbay.t('callNeedsTool'));
    return client.callTool(tool, args, options);
  }

  protected override willUpdate(changed: PropertyValues<this>): void {
    if (changed.has('arguments')) this.#viewState.clear();
    if (this.status !== 'running') this.#stopwatch.stop();
    else if (!this.#stopwatch.running) this.#stopwatch.start();
    // The Cancel button is about to go.
    if (!this.#isLive && this.shadowRoot?.activeElement?.matches('.cancel')) {
      this.shadowRoot.querySelector('button')?.focus();
    }
  }

  protected override render(): TemplateResult {
    const { t, lang } = this.#toolbay;
    const { word, tone, path } = Object.hasOwn(STATUSES, this.status) ? STATUSES[this.status] : STATUSES.idle;
    const tool = this.label || this.tool;
    const running = this.status === 'running';
    const ms = this.duration ?? this.#stopwatch.elapsed;
    const toggle = (): void => {
      this.open = !this.open;
    };
    return html`<div class="card" part="card">
      <div class="top">
        <button class="header" part="header" aria-expanded=${this.open} @click=${toggle}>
          ${icon(CHEVRON, 'chevron')}
          <bdi class="name clip" part="name">${tool}</bdi>
          <span class="small status ${tone}" part="status">${icon(path)}${t(word)}</span>
          ${ms === undefined || ms === null ? nothing : html`<bdi class="small" part="duration">${formatDuration(ms, lang, running)}</bdi>`}
        </button>
        ${this.#isLive ? html`<button class="button small cancel" part="cancel" aria-label=${t('callCancelLabel', { tool })} @click=${this.cancel}>${t('callCancel')}</button>` : nothing}
        <slot name="actions"></slot>
      </div>
      ${running ? this.#renderProgress(tool) : nothing}
      ${this.error ? html`<p class="notice danger" part="error" role="alert"><span dir="auto">${this.error}</span></p>` : nothing}
      <slot></slot>
      ${this.open ? this.#renderDetails() : nothing}
      <p class="unseen" role="status">${this.status === 'idle' ? '' : t('callNews', { tool, status: t(word) })}</p>
    </div>`;
  }

  #renderProgress(tool: string): unknown {
    if (!this.progress) return nothing;
    const { t } = this.#toolbay;
    const { progress, total, message } = this.progress;
    const share =
      total && total > 0 && Number.isFinite(progress) ? Math.max(0, Math.min(1, progress / total)) : undefined;
    const steps = share === undefined ? undefined : t('callSteps', { progress, total });
    return html`<div class="progress">
      <div class="bar" part="progress" role="progressbar" aria-label=${t('callProgress', { tool })} aria-valuenow=${share === undefined ? nothing : Math.round(share * 100)} aria-valuetext=${steps ?? nothing}>
        <div .style=${share === undefined ? '' : `width:${share * 100}%`}></div>
      </div>
      <bdi class="small clip message">${message}</bdi><bdi class="small">${steps}</bdi>
    </div>`;
  }

  #renderDetails(): TemplateResult {
    const { t } = this.#toolbay;
    const args = this.arguments ?? {};
    const isEmpty = isJsonObject(args) && !Object.keys(args).length;
    const result = html`<div part="result">
      <p class="small title">${t('callResult')}</p>
      <slot name="result"><tool-result .result=${this.result} exportparts="block,text,markdown,code,link,json,resource,image,audio,action,more"></tool-result></slot>
    </div>`;
    return html`<div class="details">
      <div part="arguments">
        <p class="small title">${t('callArguments')}</p>
        ${isEmpty ? html`<p class="small">${t('callNoArguments')}</p>` : jsonTree(this.#viewState, 'arguments', args)}
      </div>
      ${this.result ? result : nothing}
      ${this.status === 'cancelled' ? html`<p class="small">${t('callCancelledHelp')}</p>` : nothing}
    </div>`;
  }
}
