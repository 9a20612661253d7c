import { html, LitElement, nothing, type TemplateResult } from 'lit';
import { totalsOf } from '../../../core/enablement.js';
import { ToolbayController } from '../../controllers/toolbay-controller.js';
import { PICKER_STRINGS } from '../../strings/picker-strings.js';
import { baseStyles } from '../../theme/base-styles.js';
import { COST_STRINGS } from './strings.js';
import { styles } from './styles.js';

const MAX_ROWS = 5;

interface Cost {
  title: string;
  tokens: number;
  isRest?: boolean;
}

/**
 * The servers, sites and categories whose tools cost the model most, dearest first. The footer opens it.
 *
 * @tag tool-costs
 * @csspart costs - The table.
 * @csspart bar - The bar beside a name.
 * @csspart explanation - The text on why fewer tools are better.
 */
export class ToolCosts extends LitElement {
  static override styles = [baseStyles, styles];

  readonly #toolbay = new ToolbayController(
    this,
    { ...PICKER_STRINGS, ...COST_STRINGS },
    { watch: (): unknown[] => [this.#toolbay.catalog?.totals] },
  );

  protected override render(): unknown {
    const { catalog, t } = this.#toolbay;
    if (!catalog?.totals) return nothing;
    return html`${this.#table(catalog.totals.tokens)}
      <p class="small explanation" part="explanation">${t('explanation', { limit: catalog.warnAbove })}</p>`;
  }

  #table(tokens: number): TemplateResult {
    const { t } = this.#toolbay;
    const costs = this.#costs();
    if (!costs.length) return html`<p class="small">${t('costsNone')}</p>`;
    const longest = Math.max(...costs.map((cost) => cost.tokens));
    return html`<table part="costs">
      <caption class="small">${t('costsCaption')}</caption>
      <tbody>${costs.map((cost) => this.#row(cost, tokens, longest))}</tbody>
    </table>`;
  }

  #costs(): Cost[] {
    const { catalog, t } = this.#toolbay;
    const costs = (catalog?.groups ?? [])
      .map(({ info, tools }) => ({ title: info.title, tokens: totalsOf(tools, 0).tokens }))
      .filter(({ tokens }) => tokens > 0)
      .sort((a, b) => b.tokens - a.tokens);
    if (costs.length <= MAX_ROWS) return costs;
    const rest = costs.splice(MAX_ROWS - 1);
    const tokens = rest.reduce((sum, cost) => sum + cost.tokens, 0);
    return [...costs, { title: t('costsOthers', { count: rest.length }), tokens, isRest: true }];
  }

  #row({ title, tokens, isRest }: Cost, total: number, longest: number): TemplateResult {
    const { t } = this.#toolbay;
    // The width is set as a property: a strict CSP forbids the attribute.
    return html`<tr class=${isRest ? 'others' : ''}>
      <th class="clip" scope="row" title=${title}><bdi>${title}</bdi></th>
      <td><div class="bar" part="bar" .style=${`width:${(100 * tokens) / longest}%`}></div></td>
      <td class="small figure">${t('tokens', { count: tokens })}</td>
      <td class="small figure share">${t('costsShare', { percent: Math.round((100 * tokens) / total) })}</td>
    </tr>`;
  }
}
