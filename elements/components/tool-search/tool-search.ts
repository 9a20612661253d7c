import { html, LitElement, type TemplateResult } from 'lit';
import { ToolbayController } from '../../controllers/toolbay-controller.js';
import { emit } from '../../events.js';
import { PICKER_STRINGS } from '../../strings/picker-strings.js';
import { baseStyles } from '../../theme/base-styles.js';
import { CROSS, icon, LENS } from '../../theme/icons.js';
import { styles } from './styles.js';

const MAX_QUERY_LENGTH = 200;

/**
 * Filters the groups around it by name, original name and description, ignoring case and accents.
 *
 * @tag tool-search
 * @csspart search - The field's box.
 * @csspart search-input - The text input.
 * @fires {ToolsSearchEvent} tools-search - Before the list is filtered. Cancel it to keep the search as it is.
 */
export class ToolSearch extends LitElement {
  static override styles = [baseStyles, styles];
  static override shadowRootOptions = { ...LitElement.shadowRootOptions, delegatesFocus: true };

  readonly #toolbay = new ToolbayController(this, PICKER_STRINGS, {
    watch: (): unknown[] => [this.value, this.#toolbay.catalog?.groups],
  });

  /** The text searched for. */
  get value(): string {
    return this.#toolbay.view.query;
  }
  set value(query: string) {
    // Before its first render it has not yet joined the elements around it.
    if (this.hasUpdated) this.#toolbay.view.search(query);
    else this.updateComplete.then(() => this.#toolbay.view.search(query));
  }

  /** Moves focus to the field. */
  override focus(options?: FocusOptions): void {
    if (this.isConnected) this.performUpdate();
    super.focus(options);
  }

  protected override render(): TemplateResult {
    const { catalog, view, t } = this.#toolbay;
    let count = 0;
    for (const tools of view.matchesIn(catalog)?.values() ?? []) count += tools.length;
    return html`<div class="field" part="search">
      ${icon(LENS)}
      <input
        part="search-input"
        type="search"
        autocomplete="off"
        autocapitalize="off"
        spellcheck="false"
        maxlength=${MAX_QUERY_LENGTH}
        aria-label=${t('search')}
        placeholder=${t('search')}
        .value=${view.query}
        @input=${(event: Event) => this.#search((event.target as HTMLInputElement).value)}
      />
      <button class="icon-button" aria-label=${t('clearSearch')} ?hidden=${!view.query} @click=${() => this.#search('')}>
        ${icon(CROSS)}
      </button>
      <span class="unseen" role="status">${view.searching ? t('matches', { count }) : ''}</span>
    </div>`;
  }

  #search(query: string): void {
    const input = this.renderRoot.querySelector('input') as HTMLInputElement;
    if (emit(this, 'tools-search', { query })) this.value = query;
    else input.value = this.value;
    if (!query) input.focus();
  }
}
