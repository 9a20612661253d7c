import { html, LitElement, nothing, type TemplateResult } from 'lit';
import { property } from 'lit/decorators.js';
import { repeat } from 'lit/directives/repeat.js';
import type { Host } from '../../agent/host-types.js';
import type { ConnectionHealth, ToolStatistics, Trace, TraceEntry, TraceSnapshot } from '../../agent/trace.js';
import { ToolbayController } from '../../controllers/toolbay-controller.js';
import type { Strings } from '../../strings/translate.js';
import { baseStyles } from '../../theme/base-styles.js';
import { formStyles } from '../../theme/form-styles.js';
import { figureTableStyles } from '../token-usage/figure-table-styles.js';
import { download, formatNumber } from '../tool-result/files.js';
import { disclosure, jsonTree, treeStyles } from '../tool-result/json-tree.js';
import { RESULT_STRINGS } from '../tool-result/strings.js';
import { ResultViewState } from '../tool-result/view-state.js';
import { splitMeta, summarise } from './entry-summary.js';
import { DEBUG_STRINGS } from './strings.js';
import { styles } from './styles.js';

const VIEWS = {
  all: 'debugAll',
  rpc: 'debugRpc',
  model: 'debugModel',
  tool: 'debugTool',
  log: 'debugLog',
  errors: 'debugErrors',
  statistics: 'debugStatistics',
} as const;
const HEALTH = {
  idle: ['debugIdle', ''],
  connecting: ['debugConnecting', 'warning'],
  ready: ['debugReady', 'success'],
  error: ['debugError', 'danger'],
  closed: ['debugClosed', ''],
} as const;
const KINDS = ['rpc', 'model', 'tool', 'log'];
const ROWS_PER_PAGE = 100;

const listOf = <Item>(value: readonly Item[] | undefined): Item[] =>
  Array.isArray(value) ? value.filter(Boolean) : [];

/**
 * What an agent's host has sent and received: JSON-RPC requests with their replies and timings, model requests, tool
 * calls and servers' logs, with statistics for each tool and the health of each connection.
 *
 * @tag mcp-debug
 * @csspart panel - The box around it all.
 * @csspart toolbar - The filter and the buttons.
 * @csspart connections - The health of each connection.
 * @csspart entry - One entry.
 * @csspart table - The statistics.
 */
export class McpDebug extends LitElement {
  static override styles = [baseStyles, formStyles, treeStyles, figureTableStyles, styles];

  /** A host's `trace`, which is followed live, or an export of one. An export may be JSON in the attribute. */
  @property({ type: Object }) trace?: Trace | TraceSnapshot;
  /** In place of `trace`: the id of a `<tool-agent>` in the same document or shadow root. */
  @property() for?: string;
  /** Shows only entries that hold each of these words, anywhere in their messages. */
  @property() filter = '';
  /** What is listed. */
  @property() view: 'all' | 'rpc' | 'model' | 'tool' | 'log' | 'errors' | 'statistics' = 'all';
  /** Replacements for any of the strings, by key. JSON as an attribute. */
  @property({ type: Object }) strings?: Partial<Strings>;

  readonly #toolbay = new ToolbayController(this, { ...DEBUG_STRINGS, ...RESULT_STRINGS }, { watch: () => [] });
  readonly #viewState = new ResultViewState(this, this.#toolbay.t);
  /** Each entry as text, for the filter. */
  readonly #texts = new WeakMap<TraceEntry, string>();
  #followed?: { trace: Trace | TraceSnapshot; stop?(): void };
  #listening?: AbortController;
  #rows = ROWS_PER_PAGE;
  #frame = 0;

  override connectedCallback(): void {
    super.connectedCallback();
    this.#listening = new AbortController();
    this.getRootNode().addEventListener('agent-host', () => this.requestUpdate(), this.#listening);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#listening?.abort();
    this.#follow(undefined);
  }

  protected override willUpdate(): void {
    const agent = this.for ? (this.getRootNode() as Document).getElementById?.(this.for) : undefined;
    this.#follow(this.isConnected ? (this.trace ?? (agent as { host?: Host } | null)?.host?.trace) : undefined);
  }

  protected override render(): TemplateResult {
    const { t } = this.#toolbay;
    const trace = this.#followed?.trace;
    const words = (this.filter ?? '').toLowerCase().split(/\s+/).filter(Boolean);
    const fits = (text: string): boolean => words.every((word) => text.includes(word));
    const entries = listOf(trace?.entries).filter(
      (entry) => this.#isInView(entry) && (!words.length || fits(this.#textOf(entry))),
    );
    const statistics = listOf(trace?.statistics).filter(({ name }) => fits(String(name).toLowerCase()));
    const isTable = this.view === 'statistics';
    const count = (isTable ? statistics : entries).length;
    const hasNothing = listOf(trace?.entries).length === 0;
    const empty = !trace && !this.for ? 'debugNoTrace' : hasNothing ? 'debugEmpty' : 'debugNoMatch';
    const handleExport = (): void =>
      download('mcp-trace.json', JSON.stringify({ entries, statistics, connections: trace?.connections }, null, 2));
    const handleInput = (event: Event): void => {
      this.filter = (event.target as HTMLInputElement).value;
    };
    const handleViewChange = (event: Event): void => {
      this.view = (event.target as HTMLSelectElement).value as McpDebug['view'];
    };
    return html`<div class="frame" part="panel">
      <div class="toolbar" part="toolbar">
        <input type="search" aria-label=${t('debugFilter')} placeholder=${t('debugFilter')} maxlength="200" .value=${this.filter ?? ''} @input=${handleInput} />
        <select aria-label=${t('debugShow')} @change=${handleViewChange}>
          ${Object.entries(VIEWS).map(([view, word]) => html`<option value=${view} .selected=${view === this.view}>${t(word)}</option>`)}
        </select>
        ${trace && 'clear' in trace ? html`<button class="button" @click=${() => this.#clear(trace)}>${t('debugClear')}</button>` : nothing}
        ${trace ? html`<button class="button" @click=${handleExport}>${t('debugExport')}</button>` : nothing}
      </div>
      <div class="list" role="group" tabindex="0" aria-label=${t(isTable ? 'debugStatistics' : 'debugEntries')}>
        ${count === 0 ? html`<p class="empty">${t(empty)}</p>` : isTable ? this.#renderTable(statistics) : this.#renderEntries(entries)}
      </div>
      <div class="health small" part="connections" role="group" aria-label=${t('debugConnections')}>
        ${listOf(trace?.connections).map((connection) => this.#renderHealth(connection))}
        <span class="count">${t('debugCount', { count })}</span>
      </div>
    </div>`;
  }

  #follow(trace: Trace | TraceSnapshot | undefined): void {
    if (trace === this.#followed?.trace) return;
    this.#followed?.stop?.();
    this.#viewState.clear();
    // Once a frame: a loop of in-memory calls changes the trace thousands of times a second.
    const handleChange = (entry?: TraceEntry): void => {
      if (entry) this.#texts.delete(entry);
      cancelAnimationFrame(this.#frame);
      this.#frame = requestAnimationFrame(() => this.requestUpdate());
    };
    this.#followed =
      trace && typeof trace === 'object'
        ? { trace, stop: (trace as Partial<Trace>).on?.('change', handleChange) }
        : undefined;
  }

  #clear(trace: Trace): void {
    this.#viewState.clear();
    trace.clear();
  }

  #isInView(entry: TraceEntry): boolean {
    if (!KINDS.includes(entry.kind)) return false;
    if (this.view === 'errors') return summarise(entry, this.#toolbay.t).hasFailed;
    return !KINDS.includes(this.view) || entry.kind === this.view;
  }

  #textOf(entry: TraceEntry): string {
    const text =
      this.#texts.get(entry) ?? `${summarise(entry, this.#toolbay.t).name} ${JSON.stringify(entry)}`.toLowerCase();
    this.#texts.set(entry, text);
    return text;
  }

  #formatTime(ms: number): string {
    const [value, unit] = ms < 1000 ? [ms, 'millisecond'] : [ms / 1000, 'second'];
    const options = { style: 'unit', unit, unitDisplay: 'narrow', maximumFractionDigits: value < 10 ? 1 : 0 } as const;
    return formatNumber(Number(value), this.#toolbay.lang, options);
  }

  #renderHealth({ server, status, protocolVersion, latencyMs, error }: ConnectionHealth): TemplateResult {
    const [word, tone] = Object.hasOwn(HEALTH, status) ? HEALTH[status] : HEALTH.idle;
    const latency = status === 'ready' && latencyMs !== undefined ? this.#formatTime(latencyMs) : undefined;
    return html`<span title=${protocolVersion ? `MCP ${protocolVersion}` : nothing}>
      <b>${server}</b> <span class=${tone}>${this.#toolbay.t(word)}</span> <bdi>${error ?? latency}</bdi>
    </span>`;
  }

  #renderEntries(entries: TraceEntry[]): TemplateResult {
    const left = entries.length - this.#rows;
    const more = (): void => {
      this.#rows += ROWS_PER_PAGE;
      this.requestUpdate();
    };
    return html`${repeat(
      entries.slice(-this.#rows).reverse(),
      ({ id }) => id,
      (entry) => this.#renderEntry(entry),
    )}
      ${left > 0 ? html`<button class="button older" @click=${more}>${this.#toolbay.t('resultMoreItems', { count: left })}</button>` : nothing}`;
  }

  #renderEntry(entry: TraceEntry): TemplateResult {
    const { t } = this.#toolbay;
    const { kind, name, detail, isPending, hasFailed, error, parts } = summarise(entry, t);
    const { id, at, durationMs } = entry;
    const summary = html`<span class="kind ${entry.kind}">${kind}</span>
      <bdi class="name clip">${name}</bdi><bdi class="small clip detail">${detail}</bdi>
      ${hasFailed ? html`<span class="small danger">${t('debugError')}</span>` : nothing}
      <bdi class="small">${isPending ? t('debugPending') : durationMs === undefined ? nothing : this.#formatTime(durationMs)}</bdi>
      <bdi class="small clock">${new Date(at).toTimeString().slice(0, 8)}</bdi>`;
    const part = ([heading, whole]: [string, unknown], index: number): unknown => {
      if (whole === undefined) return nothing;
      const [value, meta] = entry.kind === 'rpc' ? splitMeta(whole) : [whole];
      const place = `${id} ${index}`;
      const renderMeta = (): unknown => jsonTree(this.#viewState, `${place} meta`, meta);
      return html`<div>
        <p class="small heading">${heading}</p>${jsonTree(this.#viewState, place, value)}
        ${meta === undefined ? nothing : disclosure(this.#viewState, `${place} _meta`, html`<span class="small">_meta</span>`, renderMeta)}
      </div>`;
    };
    const inside = (): TemplateResult =>
      html`${error ? html`<p class="danger" dir="auto">${error}</p>` : nothing}<div class="pair">${parts.map(part)}</div>`;
    return html`<div class="entry" part="entry">${disclosure(this.#viewState, String(id), summary, inside)}</div>`;
  }

  #renderTable(statistics: ToolStatistics[]): TemplateResult {
    const { t } = this.#toolbay;
    const headings = ['debugName', 'debugCalls', 'debugFailures', 'debugMean', 'debugLongest'] as const;
    const row = ({ name, calls, failures, totalMs, maxMs }: ToolStatistics): TemplateResult =>
      html`<tr><th scope="row" class="name clip" title=${name}>${name}</th><td>${calls}</td><td class=${failures ? 'danger' : ''}>${failures}</td>
        <td>${this.#formatTime(totalMs / calls)}</td><td>${this.#formatTime(maxMs)}</td></tr>`;
    return html`<table part="table">
      <thead><tr>${headings.map((word) => html`<th class="small">${t(word)}</th>`)}</tr></thead>
      <tbody>${statistics.toSorted((a, b) => b.calls - a.calls).map(row)}</tbody>
    </table>`;
  }
}
