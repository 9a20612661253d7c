import { html, LitElement, nothing, type TemplateResult } from 'lit';
import { property } from 'lit/decorators.js';
import type { BudgetInfo } from '../../../core/llm-wire.js';
import type { Agent } from '../../agent/agent-types.js';
import { addUsage, type Usage } from '../../agent/conversation.js';
import { ToolbayController } from '../../controllers/toolbay-controller.js';
import type { Strings } from '../../strings/translate.js';
import { baseStyles } from '../../theme/base-styles.js';
import { CHEVRON, icon } from '../../theme/icons.js';
import { figureTableStyles } from './figure-table-styles.js';
import { USAGE_STRINGS } from './strings.js';
import { styles } from './styles.js';

const BUDGET_WORDS = { hour: 'usageLeftThisHour', day: 'usageLeftToday', month: 'usageLeftThisMonth' } as const;
const LOW_BUDGET = 0.1;
const LABEL_LENGTH = 80;

/** As much of a turn as is shown. An agent's own turns will do. */
export interface CountedTurn {
  request?: string;
  usage: Usage;
}

const count = (value: unknown): number => (Number.isFinite(value) ? Math.max(0, value as number) : 0);
const estimateMark = ({ estimated }: Usage): string => (estimated ? '~' : '');

/**
 * What a conversation has cost in tokens: the total, which opens to a row for each turn.
 *
 * @tag token-usage
 * @csspart total - The total.
 * @csspart budget - What is left of the user's budget.
 * @csspart table - The rows.
 */
export class TokenUsage extends LitElement {
  static override styles = [baseStyles, figureTableStyles, styles];

  /** An agent from `toolbay/agent`, whose turns are followed as it works. */
  @property({ attribute: false }) agent?: Agent;
  /** In place of `agent`: `[{ request, usage: { input, output, estimated } }]`. JSON as an attribute. */
  @property({ type: Array }) turns?: readonly CountedTurn[];
  /** The user's budget, from the host's `describeModel()`. JSON as an attribute. */
  @property({ type: Object }) budget?: BudgetInfo;
  /** Shows one line, with the tokens in and out, and no rows. */
  @property({ type: Boolean }) compact = false;
  /** Shows the rows. */
  @property({ type: Boolean, reflect: true }) open = false;
  /** Replacements for any of the strings, by key. JSON as an attribute. */
  @property({ type: Object }) strings?: Partial<Strings>;

  readonly #toolbay = new ToolbayController(this, USAGE_STRINGS, { watch: () => [] });
  #followed?: { agent: Agent; stop(): void };

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#follow(undefined);
  }

  protected override willUpdate(): void {
    this.#follow(this.isConnected ? this.agent : undefined);
  }

  protected override render(): TemplateResult {
    const { t } = this.#toolbay;
    const given = this.agent?.turns ?? this.turns;
    const turns = (Array.isArray(given) ? (given as Partial<CountedTurn>[]) : []).map((turn) => ({
      request: String(turn?.request ?? '').slice(0, LABEL_LENGTH),
      usage: {
        input: count(turn?.usage?.input),
        output: count(turn?.usage?.output),
        estimated: turn?.usage?.estimated,
      },
    }));
    const sum = turns.reduce<Usage>((before, { usage }) => addUsage(before, usage), { input: 0, output: 0 });
    const about = estimateMark(sum);
    if (this.compact) {
      return html`<p class="small" part="total">${t('usageSplit', { about, input: sum.input, output: sum.output })}</p>`;
    }
    const toggle = ({ newState }: ToggleEvent): void => {
      this.open = newState === 'open';
    };
    return html`<details ?open=${this.open} @toggle=${toggle}>
      <summary class="small">
        ${icon(CHEVRON)}<span part="total">${t('usageTokens', { about, count: sum.input + sum.output })}</span>${this.#budget()}
      </summary>
      ${this.open ? this.#table(turns, sum) : nothing}
    </details>`;
  }

  #follow(agent: Agent | undefined): void {
    if (agent === this.#followed?.agent) return;
    this.#followed?.stop();
    this.#followed = agent && { agent, stop: agent.on('change', () => this.requestUpdate()) };
  }

  #budget(): unknown {
    const { budget } = this;
    if (!budget || !Object.hasOwn(BUDGET_WORDS, budget.per)) return nothing;
    const tokens = count(budget.tokens);
    const left = count(tokens - budget.used);
    const words = this.#toolbay.t(BUDGET_WORDS[budget.per], { count: left, tokens });
    return html`<span part="budget" class=${left < tokens * LOW_BUDGET ? 'warning' : ''}>· ${words}</span>`;
  }

  #table(turns: CountedTurn[], sum: Usage): TemplateResult {
    const { t } = this.#toolbay;
    const row = (label: string, usage: Usage): TemplateResult => {
      const cell = (tokens: number): unknown =>
        html`<td>${t('usageNumber', { about: estimateMark(usage), count: tokens })}</td>`;
      return html`<tr><th scope="row" class="clip"><bdi>${label}</bdi></th>${cell(usage.input)}${cell(usage.output)}</tr>`;
    };
    return html`<div class="rows" part="table" tabindex="0" role="group" aria-label=${t('usageCaption')}>
        <table>
          <thead><tr><th>${t('usageTurn')}</th><th>${t('usageInput')}</th><th>${t('usageOutput')}</th></tr></thead>
          <tbody>${turns.map(({ request, usage }, index) => row(request || String(index + 1), usage))}</tbody>
          <tfoot>${row(t('usageTotal'), sum)}</tfoot>
        </table>
      </div>
      ${sum.estimated ? html`<p class="small">${t('usageEstimated')}</p>` : nothing}`;
  }
}
