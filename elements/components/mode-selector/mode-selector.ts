import { html, LitElement, nothing } from 'lit';
import { modeChange } from '../../../core/choices.js';
import { MODES } from '../../../core/modes.js';
import type { Mode } from '../../../core/wire.js';
import { ToolbayController } from '../../controllers/toolbay-controller.js';
import { emit } from '../../events.js';
import { refusalNotice } from '../../picker/notices.js';
import { PICKER_STRINGS } from '../../strings/picker-strings.js';
import { baseStyles } from '../../theme/base-styles.js';
import { styles } from './styles.js';

/**
 * Sets the built-in tools to Chat or Agent, and shows "Custom" when they match neither. Empty with no built-ins.
 *
 * @tag mode-selector
 * @csspart modes - The label, the badge and the buttons.
 * @csspart mode - One mode's button.
 * @csspart custom - The "Custom" badge.
 * @csspart notice - Why a change was refused.
 * @fires {ModeChangeEvent} mode-change - Before a mode is chosen. Cancel it to keep the switches as they are.
 * @fires {ToolsErrorEvent} tools-error - The change was refused and undone. Cancel it to show your own message.
 */
export class ModeSelector extends LitElement {
  static override styles = [baseStyles, styles];

  readonly #toolbay = new ToolbayController(this, PICKER_STRINGS, {
    watch: (): unknown[] => [this.#toolbay.catalog?.mode, this.#toolbay.catalog?.builtins, this.#toolbay.view.refusal],
  });

  protected override render(): unknown {
    const { catalog, t } = this.#toolbay;
    if (!catalog?.builtins.length) return nothing;
    const button = (mode: Mode): unknown =>
      html`<button part="mode" aria-pressed=${mode === catalog.mode} @click=${() => this.#choose(mode)}>${t(mode)}</button>`;
    return html`<div class="modes" part="modes" role="group" aria-labelledby="label">
        <span class="small" id="label">${t('mode')}</span>
        <div class="segments">${MODES.map(button)}</div>
        <span role="status">${catalog.mode === 'custom' ? html`<span class="small badge" part="custom">${t('custom')}</span>` : nothing}</span>
      </div>
      ${refusalNotice(this.#toolbay, this)}`;
  }

  #choose(mode: Mode): void {
    if (emit(this, 'mode-change', { mode })) this.#toolbay.change(modeChange(mode), (store) => store.setMode(mode));
  }
}
