import { html, nothing, type PropertyValues, type TemplateResult } from 'lit';
import { property } from 'lit/decorators.js';
import {
  type ActivityFilter,
  type ActivityFormat,
  CALL_OUTCOMES,
  type CallOutcome,
} from '../../../core/activity-wire.js';
import { ConnectedElement } from '../../connected-element.js';
import { ToolbayController } from '../../controllers/toolbay-controller.js';
import { emit } from '../../events.js';
import { describeFailure, failureNotice } from '../../picker/notices.js';
import { clientOf } from '../../state/client-of.js';
import { PICKER_STRINGS } from '../../strings/picker-strings.js';
import { baseStyles } from '../../theme/base-styles.js';
import { formStyles } from '../../theme/form-styles.js';
import { download } from '../tool-result/files.js';
import { chart } from './chart.js';
import { Feed } from './feed.js';
import { ACTIVITY_STRINGS, type ActivityKey } from './strings.js';
import { styles } from './styles.js';
import { table } from './table.js';
import { OUTCOME_LABELS } from './wording.js';

const HOUR_MS = 3_600_000;
const DEBOUNCE_MS = 250;
const PERIODS = {
  hour: { label: 'activityHour', ms: HOUR_MS },
  day: { label: 'activityDay', ms: 24 * HOUR_MS },
  week: { label: 'activityWeek', ms: 7 * 24 * HOUR_MS },
  month: { label: 'activityMonth', ms: 30 * 24 * HOUR_MS },
  all: { label: 'activityAll', ms: Infinity },
} as const;
const FORMAT_NAMES: Record<ActivityFormat, string> = { csv: 'CSV', jsonl: 'JSON Lines' };
const QUERY_PROPERTIES = ['tool', 'client', 'user', 'outcome', 'period', 'pageSize'] as const;

/**
 * The record of calls, live, with filters, a chart and exports. Users see their own calls, and admins those of their
 * org or of all. It needs the `call` scope.
 *
 * @tag tool-activity
 * @slot empty - Shown when there are no calls and no filter is set.
 * @csspart panel - The box around everything.
 * @csspart filters - The row of filters.
 * @csspart chart - The totals and the chart.
 * @csspart table - The list of calls.
 * @csspart call - One call.
 * @csspart arguments - A call's arguments, when the gateway records them.
 * @csspart notice - A message about the connection or the record.
 * @csspart footer - The row with paging and exports.
 * @fires {ActivityExportEvent} activity-export - Before a file is downloaded. Cancel it to export in your own way.
 */
export class ToolActivity extends ConnectedElement {
  static override styles = [baseStyles, formStyles, styles];

  /** Only calls of tools with this in their name. */
  @property() tool = '';
  /** Only calls from clients with this in their name. */
  @property() client = '';
  /** Only this user's calls, for an admin. */
  @property() user = '';
  /** Only calls that ended so. */
  @property() outcome: CallOutcome | '' = '';
  /** How far back it looks. */
  @property() period: 'hour' | 'day' | 'week' | 'month' | 'all' = 'day';
  /** How many calls a page shows, up to 1,000. */
  @property({ type: Number, attribute: 'page-size' }) pageSize = 15;

  readonly #toolbay = new ToolbayController(this, { ...PICKER_STRINGS, ...ACTIVITY_STRINGS });
  #feed?: Feed;
  #isRequested = false;
  #isOnScreen = false;
  #observer?: IntersectionObserver;
  #debounce?: ReturnType<typeof setTimeout>;
  #exporting?: ActivityFormat;
  #exportFailure?: Error;
  readonly #update = (): void => this.requestUpdate();

  override connectedCallback(): void {
    super.connectedCallback();
    document.addEventListener('visibilitychange', this.#update);
    this.#observer = new IntersectionObserver((entries) => {
      this.#isOnScreen = entries.at(-1)?.isIntersecting ?? false;
      this.requestUpdate();
    });
    this.#observer.observe(this);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    document.removeEventListener('visibilitychange', this.#update);
    this.#observer?.disconnect();
    this.#feed?.close();
    this.#isRequested = false;
  }

  protected override updated(changed: PropertyValues): void {
    const { catalog } = this.#toolbay;
    const isReady = this.isConnected && !!catalog?.totals && !catalog.failure;
    // It is all read again when a lost connection is back.
    if (isReady && (!this.#isRequested || QUERY_PROPERTIES.some((name) => changed.has(name)))) this.#feed?.reload();
    this.#isRequested = isReady;
    this.#feed?.watch(isReady && this.#isOnScreen && !document.hidden && !!this.#feed.page.value);
  }

  protected override render(): TemplateResult {
    const { catalog, t, lang } = this.#toolbay;
    const feed = this.#currentFeed();
    const counts = feed?.counts.value;
    const failure = catalog?.failure ? undefined : (feed?.page.failure ?? feed?.counts.failure);
    return html`<div class="panel" part="panel">
      ${failureNotice(this.#toolbay)}
      ${failure ? this.#alert(failure, () => feed?.reload()) : nothing}
      ${counts?.recording === false ? this.#warning(t('activityOff')) : nothing}
      ${counts?.lost ? this.#warning(t('activityLost', { count: counts.lost })) : nothing}
      ${feed?.page.value || (feed && this.#isFiltered) ? this.#filters() : nothing}
      ${counts ? chart(counts, t, lang) : nothing}
      ${this.#list()}
      ${this.#exportFailure ? this.#alert(this.#exportFailure) : nothing}
      ${feed?.page.value ? this.#footer(feed) : nothing}
    </div>`;
  }

  get #isFiltered(): boolean {
    return !!(this.tool || this.client || this.user || this.outcome);
  }

  get #showsUsers(): boolean {
    return (this.#feed?.counts.value?.reach ?? 'own') !== 'own';
  }

  #currentFeed(): Feed | undefined {
    const client = clientOf(this.#toolbay.catalog?.store);
    if (client !== this.#feed?.client) {
      this.#feed?.close();
      const query = { filter: () => this.#filter(), pageSize: () => this.pageSize };
      this.#feed = client && new Feed(client, query, this.#update);
      this.#isRequested = false;
      this.#exportFailure = undefined;
    }
    return this.#feed;
  }

  #filter(): ActivityFilter {
    const [tool, client, user] = [this.tool, this.client, this.user].map((text) => text?.trim() || undefined);
    const since = new Date(Math.max(0, Date.now() - (PERIODS[this.period] ?? PERIODS.day).ms)).toISOString();
    return { tool, client, user, outcome: this.outcome || undefined, since };
  }

  #alert(failure: Error, retry?: () => void): TemplateResult {
    const { t } = this.#toolbay;
    return html`<div class="notice danger" part="notice">
      <span role="alert">${describeFailure(failure, t)}</span>
      ${retry && html`<button class="button small" @click=${retry}>${t('retry')}</button>`}
    </div>`;
  }

  #warning(text: string): TemplateResult {
    return html`<div class="notice warning" part="notice"><span>${text}</span></div>`;
  }

  #filters(): TemplateResult {
    const { t } = this.#toolbay;
    const field = (name: 'tool' | 'client' | 'user', label: ActivityKey): TemplateResult =>
      html`<input type="search" name=${name} maxlength="128" autocomplete="off" spellcheck="false" aria-label=${t(label)}
        placeholder=${t(label)} .value=${this[name] ?? ''} @input=${this.#handleInput} />`;
    const choice = (name: 'outcome' | 'period', label: ActivityKey, options: [string, ActivityKey][]): TemplateResult =>
      html`<select aria-label=${t(label)} @change=${(event: Event) => Object.assign(this, { [name]: (event.target as HTMLSelectElement).value })}>
        ${options.map(([value, text]) => html`<option value=${value} .selected=${value === this[name]}>${t(text)}</option>`)}
      </select>`;
    const outcomes = CALL_OUTCOMES.map((outcome): [string, ActivityKey] => [outcome, OUTCOME_LABELS[outcome]]);
    const periods = Object.entries(PERIODS).map(([name, { label }]): [string, ActivityKey] => [name, label]);
    return html`<div class="filters" part="filters" role="group" aria-label=${t('activityFilters')}>
      ${field('tool', 'activityTool')}
      ${this.#showsUsers || this.user ? field('user', 'activityUser') : nothing}
      ${field('client', 'activityClient')}
      ${choice('outcome', 'activityOutcome', [['', 'activityAny'], ...outcomes])}
      ${choice('period', 'activityPeriod', periods)}
    </div>`;
  }

  #handleInput(): void {
    clearTimeout(this.#debounce);
    this.#debounce = setTimeout(() => {
      for (const { name, value } of this.renderRoot.querySelectorAll('input')) Object.assign(this, { [name]: value });
    }, DEBOUNCE_MS);
  }

  #list(): unknown {
    const { catalog, t, lang } = this.#toolbay;
    const feed = this.#feed;
    const calls = feed?.page.value?.calls;
    if (calls?.length) return table(calls, this.#showsUsers, t, lang);
    if (calls && this.#isFiltered) return html`<p class="empty" role="status">${t('activityNoMatch')}</p>`;
    if (calls) return html`<p class="empty"><slot name="empty">${t('activityNone')}</slot></p>`;
    if (catalog?.failure || feed?.page.failure) return nothing;
    return html`<p class="empty">${t(feed ? 'activityLoading' : 'activityNeedsGateway')}</p>`;
  }

  #footer(feed: Feed): TemplateResult {
    const { t } = this.#toolbay;
    const [days, isFirst, isLast] = [feed.counts.value?.keptDays, feed.cursors.length === 0, !feed.page.value?.next];
    const pause = (): void => {
      feed.isPaused = !feed.isPaused;
      this.requestUpdate();
    };
    const exportButton = (format: ActivityFormat): TemplateResult =>
      html`<button class="button" aria-label=${t('activityExport', { format: FORMAT_NAMES[format] })}
        aria-disabled=${!!this.#exporting} @click=${() => this.#export(feed, format)}>
        <svg viewBox="0 0 16 16" aria-hidden="true"><path d="M8 2.5v8m-3.5-3L8 11l3.5-3.5M3 13.5h10" /></svg>${FORMAT_NAMES[format]}
      </button>`;
    return html`<div class="footer" part="footer">
      <p class="small">
        ${feed.isLive ? html`<span><i class="dot ok"></i>${t('activityLive')}</span>` : nothing}
        ${feed.isPaused ? html`<span>${t('activityPaused')}</span>` : nothing}
        ${days ? html`<span>${t('activityKept', { count: days })}</span>` : nothing}
      </p>
      <div>
        <button class="button" @click=${pause}>${t(feed.isPaused ? 'activityResume' : 'activityPause')}</button>
        <button class="button" aria-disabled=${isFirst} @click=${() => feed.turnPage('newer')}>${t('activityNewer')}</button>
        <button class="button" aria-disabled=${isLast} @click=${() => feed.turnPage('older')}>${t('activityOlder')}</button>
      </div>
      <div>${exportButton('csv')}${exportButton('jsonl')}</div>
    </div>`;
  }

  async #export(feed: Feed, format: ActivityFormat): Promise<void> {
    const filter = this.#filter();
    if (this.#exporting || !emit(this, 'activity-export', { format, filter })) return;
    this.#exporting = format;
    this.#exportFailure = undefined;
    this.requestUpdate();
    try {
      const file = await (await feed.client.exportActivity(format, filter)).blob();
      if (feed === this.#feed) download(`toolbay-calls.${format}`, file);
    } catch (error) {
      if (feed === this.#feed) this.#exportFailure = error as Error;
    }
    this.#exporting = undefined;
    this.requestUpdate();
  }
}
