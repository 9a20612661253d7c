import { html, nothing, type PropertyValues, type TemplateResult } from 'lit';
import { property } from 'lit/decorators.js';
import type { Tool } from '../../../core/create-tool.js';
import { ConnectedElement } from '../../connected-element.js';
import { reportChanges } from '../../controllers/change-reporter.js';
import { shareWhenAsked } from '../../controllers/page-sharing.js';
import { ToolbayController } from '../../controllers/toolbay-controller.js';
import { emit } from '../../events.js';
import { nameFailure } from '../../picker/notices.js';
import { FORWARDED_PARTS } from '../../picker/parts.js';
import { PICKER_STRINGS } from '../../strings/picker-strings.js';
import { baseStyles } from '../../theme/base-styles.js';
import { ALERT, CROSS, icon, SLIDERS } from '../../theme/icons.js';
import { PopupController } from './popup-controller.js';
import { styles } from './styles.js';

/**
 * A button with the count of tools that are on, which opens the picker in the top layer, or as a sheet on a phone.
 * It also exposes the parts of its search, modes, groups and footer.
 *
 * @tag tools-popover
 * @slot label - Replaces the trigger's icon and word.
 * @csspart trigger - The button.
 * @csspart count - The number in the button.
 * @csspart popup - The popover or sheet.
 * @fires {ToolsOpenEvent} tools-open - Before the user opens it. Cancellable.
 * @fires {ToolsCloseEvent} tools-close - Before the user closes it. Cancellable.
 * @slot header - Above the search field.
 * @slot footer - Under the count.
 * @slot empty - Shown when there are no tools.
 * @csspart panel - The box around the picker.
 * @csspart profiles - The button that shows the profiles, and then their list.
 * @csspart list - The scrolling list.
 * @csspart heading - The name of a source, above its groups.
 * @csspart notice - A message about the connection or a refused change.
 * @fires {ToolToggleEvent} tool-toggle - Before a tool's switch moves. Cancel it to keep the switch as it is.
 * @fires {GroupToggleEvent} group-toggle - Before a group's switch moves. Cancellable.
 * @fires {ModeChangeEvent} mode-change - Before a mode is chosen. Cancellable.
 * @fires {ToolsSearchEvent} tools-search - Before the list is filtered. Cancellable.
 * @fires {ToolsErrorEvent} tools-error - A change was refused and undone. Cancel it to show your own message.
 * @fires {ToolsReminderEvent} tools-reminder - A reminder is due. Cancel it to show your own notice.
 * @fires {ToolsChangeEvent} tools-change - The catalog loaded, or switches moved, here or anywhere else. Does not bubble.
 */
export class ToolsPopover extends ConnectedElement {
  static override styles = [baseStyles, styles];

  /** Pins a profile. Without one, it follows the user's active profile. */
  @property() profile?: string;
  /** Shares the page's tools with the user's MCP clients. It needs the scope `publish`. */
  @property({ type: Boolean, attribute: 'share-page' }) sharePage = false;
  /** Tools from `toolbay/page` that `share-page` shares beside the page's WebMCP tools. */
  @property({ attribute: false }) pageTools?: readonly Tool[];
  /** Whether the picker is showing. */
  @property({ type: Boolean, reflect: true }) open = false;

  readonly #toolbay = new ToolbayController(this, PICKER_STRINGS, { provide: true });
  readonly #popup = new PopupController(this, () => this.#requestOpen(false));
  /** The panel is made at the first opening, and then kept, so that its groups stay as the user left them. */
  #wasOpened = false;

  constructor() {
    super();
    reportChanges(this, this.#toolbay);
    shareWhenAsked(this, this.#toolbay);
  }

  /** Moves focus to the trigger. */
  override focus(options?: FocusOptions): void {
    this.renderRoot.querySelector('button')?.focus(options);
  }

  protected override render(): TemplateResult {
    const { catalog, t } = this.#toolbay;
    const { totals, failure } = catalog ?? {};
    const label = totals && !failure ? t('triggerLabel', { count: totals.enabled }) : t('tools');
    const warning = failure ? nameFailure(failure, t) : totals?.tooMany && t('tooMany');
    this.#wasOpened ||= this.open;
    const panel = html`<tools-panel exportparts="panel,profiles,list,heading,${FORWARDED_PARTS}" @tools-search=${this.#popup.holdHeight}>
      <slot name="header" slot="header"></slot><slot name="footer" slot="footer"></slot>
      <slot name="empty" slot="empty">${t('noTools')}</slot>
    </tools-panel>`;
    return html`<button
        class="button trigger"
        part="trigger"
        aria-haspopup="dialog"
        aria-expanded=${this.open}
        aria-label=${this.querySelector('[slot=label]') ? nothing : warning ? t('triggerWarning', { label, warning }) : label}
        title=${warning || nothing}
        @click=${() => this.#requestOpen(!this.open)}
      >
        <slot name="label" @slotchange=${() => this.requestUpdate()}>${icon(SLIDERS)}${t('tools')}</slot>
        <span class="count ${warning ? 'warning' : ''}" part="count" ?hidden=${!totals && !warning}>
          ${warning ? icon(ALERT) : nothing}${failure ? warning : t('triggerCount', { count: totals?.enabled ?? 0 })}
        </span>
      </button>
      <dialog part="popup" popover="manual" tabindex="-1" aria-label=${t('tools')}>
        <div class="bar">
          ${t('tools')}
          <button class="icon-button" aria-label=${t('close')} @click=${() => this.#requestOpen(false)}>${icon(CROSS)}</button>
        </div>
        ${this.#wasOpened ? panel : nothing}
      </dialog>`;
  }

  protected override updated(changed: PropertyValues<this>): void {
    const panel = this.renderRoot.querySelector('tools-panel');
    if (!changed.has('open') || !panel) return;
    if (!this.open) {
      panel.query = '';
      return;
    }
    this.#toolbay.catalog?.retry();
    this.#toolbay.catalog?.findPageTools();
    // On a phone the keyboard would cover the list.
    if (!this.#popup.isSheet || !matchMedia('(pointer: coarse)').matches) panel.focus({ preventScroll: true });
  }

  #requestOpen(open: boolean): void {
    if (open !== this.open && emit(this, open ? 'tools-open' : 'tools-close', null)) this.open = open;
  }
}
