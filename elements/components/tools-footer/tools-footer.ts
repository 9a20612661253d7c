import { html, LitElement, nothing } from 'lit';
import { ToolbayController } from '../../controllers/toolbay-controller.js';
import { PICKER_STRINGS } from '../../strings/picker-strings.js';
import { baseStyles } from '../../theme/base-styles.js';
import { ALERT, INFO, icon } from '../../theme/icons.js';
import { styles } from './styles.js';

/**
 * How many tools are on and what they cost, with a warning when they are too many. Changes are announced. Its
 * button shows which servers cost most.
 *
 * @tag tools-footer
 * @slot - Links or buttons after the count.
 * @csspart footer - The whole footer.
 * @csspart total - The count and the tokens.
 * @csspart warning - "Too many tools".
 * @csspart explanation - The text on why fewer tools are better.
 */
export class ToolsFooter extends LitElement {
  static override styles = [baseStyles, styles];

  readonly #toolbay = new ToolbayController(this, PICKER_STRINGS, {
    watch: (): unknown[] => [this.#toolbay.catalog?.totals],
  });
  #showsCosts = false;

  protected override render(): unknown {
    const { catalog, t } = this.#toolbay;
    if (!catalog?.totals) return nothing;
    const { enabled, total, tokens, tooMany } = catalog.totals;
    return html`<div class="footer" part="footer">
      <div class="line">
        <p role="status" part="total">
          <span>${t('count', { enabled, count: total })}</span>
          <span class="small">${t('tokens', { count: tokens })}</span>
          ${tooMany ? html`<span class="small warning" part="warning">${icon(ALERT)}${t('tooMany')}</span>` : nothing}
        </p>
        <slot></slot>
        <button class="icon-button" aria-label=${t('explain')} title=${t('explain')} aria-expanded=${this.#showsCosts} @click=${this.#toggleCosts}>
          ${icon(INFO)}
        </button>
      </div>
      ${this.#showsCosts ? html`<tool-costs exportparts="explanation"></tool-costs>` : nothing}
    </div>`;
  }

  #toggleCosts(): void {
    import('../tool-costs/index.js');
    this.#showsCosts = !this.#showsCosts;
    this.requestUpdate();
  }
}
