import { html, nothing, type TemplateResult } from 'lit';
import { property } from 'lit/decorators.js';
import { guard } from 'lit/directives/guard.js';
import type { ToolChange } from '../../../core/change-wire.js';
import type { Client } from '../../client/create-client.js';
import type { GatewayError } from '../../client/gateway-error.js';
import { ConnectedElement } from '../../connected-element.js';
import { ToolbayController } from '../../controllers/toolbay-controller.js';
import { emit } from '../../events.js';
import { describeFailure, failureNotice } from '../../picker/notices.js';
import { clientOf } from '../../state/client-of.js';
import { PICKER_STRINGS } from '../../strings/picker-strings.js';
import { baseStyles } from '../../theme/base-styles.js';
import { formStyles } from '../../theme/form-styles.js';
import { ALERT, icon } from '../../theme/icons.js';
import { comparison } from './comparison.js';
import { CHANGE_STRINGS } from './strings.js';
import { styles } from './styles.js';

/** The state for one user and one tool. It is replaced when either changes, so a late response cannot reach the next. */
interface Review {
  readonly client?: Client;
  readonly tool?: string;
  shown?: ToolChange;
  /** A change that came while the user was reading. It waits, so that no click accepts it unread. */
  newer?: ToolChange;
  /** The catalog's groups at the last load. They are replaced whenever tools may have changed. */
  loadedFor?: unknown;
  loads: number;
  loadError?: string;
  error?: string;
  isBusy?: boolean;
  isAccepted?: boolean;
}

/**
 * How one tool differs from what its user knows of it, and a button that accepts it. That needs the `switch` scope.
 *
 * @tag tool-change
 * @csspart panel - The box around it all.
 * @csspart header - The tool's name and its mark.
 * @csspart mark - The word "New" or "Changed".
 * @csspart field - One field that differs, with its label.
 * @csspart added - Words or lines that are new.
 * @csspart removed - Words or lines that have gone.
 * @csspart invisible - The box that stands for invisible characters.
 * @csspart notice - A warning, or a message about the connection.
 * @csspart footer - The row with the button.
 * @fires {ChangeAcceptEvent} change-accept - Before a change is accepted. Cancellable.
 * @fires {ChangeAcceptedEvent} change-accepted - When the gateway has taken the acceptance.
 */
export class ToolChangeElement extends ConnectedElement {
  static override styles = [baseStyles, formStyles, styles];

  /** The tool's exposed name, such as `docs__search`. */
  @property() tool?: string;

  readonly #toolbay = new ToolbayController(this, { ...PICKER_STRINGS, ...CHANGE_STRINGS });
  #review: Review = { loads: 0 };

  protected override updated(): void {
    const { catalog } = this.#toolbay;
    if (!catalog?.totals || catalog.groups === this.#review.loadedFor) return;
    this.#review.loadedFor = catalog.groups;
    this.#load(this.#review);
  }

  protected override render(): TemplateResult {
    const { catalog, t } = this.#toolbay;
    const { tool } = this;
    const client = clientOf(catalog?.store);
    if (client !== this.#review.client || tool !== this.#review.tool) this.#review = { client, tool, loads: 0 };
    const review = this.#review;
    const { shown, loadError, isAccepted } = review;
    return html`<div class="panel" part="panel" tabindex="-1">
      ${failureNotice(this.#toolbay)}
      ${loadError && !catalog?.failure ? this.#alert('danger', loadError, [t('retry'), () => this.#load(review)]) : nothing}
      ${shown?.change ? this.#change(shown) : this.#emptyState()}
      <p class="unseen" role="status">${isAccepted ? t('diffAccepted') : ''}</p>
    </div>`;
  }

  #emptyState(): unknown {
    const { catalog, t } = this.#toolbay;
    const { client, tool, shown, loadError, isAccepted } = this.#review;
    if (shown) return html`<p class="empty">${t(isAccepted ? 'diffAccepted' : 'diffNone')}</p>`;
    if (catalog?.failure || loadError) return nothing;
    return html`<p class="empty">${t(client && tool ? 'diffLoading' : 'diffNeedsGateway')}</p>`;
  }

  #change(shown: ToolChange): TemplateResult {
    const { t, strings, lang } = this.#toolbay;
    const { newer, error, isBusy } = this.#review;
    const { name, change, held, known, present } = shown;
    const showNewer = (): Promise<void> => this.#setStateAndFocus({ shown: newer, newer: undefined });
    return html`<div class="head" part="header">
        <bdi>${name}</bdi>
        <span class="mark ${change}" part="mark">${t(change === 'new' ? 'diffNew' : 'diffChanged')}</span>
      </div>
      ${guard([known?.fingerprint, present.fingerprint, strings, lang], () => comparison(shown, t))}
      ${error ? this.#alert('danger', error) : nothing}
      <div class="foot" part="footer">
        <span class="small">${t(held ? 'diffHeld' : 'diffMarked')}</span>
        <button class="button primary" aria-label=${t('diffAcceptLabel', { name })} aria-disabled=${!!(isBusy || newer)}
          @click=${() => this.#accept(shown)}>${t('diffAccept')}</button>
      </div>
      ${newer ? this.#alert('warning', t('diffAgain'), [t('diffShowLatest'), showNewer]) : nothing}`;
  }

  #alert(tone: string, message: string, action?: [label: string, act: () => void]): TemplateResult {
    return html`<div class="notice ${tone}" part="notice">
      ${icon(ALERT)}<span role="alert">${message}</span>
      ${action && html`<button class="button small" @click=${action[1]}>${action[0]}</button>`}
    </div>`;
  }

  /** For a step that takes away the button that had the focus. */
  async #setStateAndFocus(change: Partial<Review>): Promise<void> {
    Object.assign(this.#review, change);
    this.requestUpdate();
    await this.updateComplete;
    this.renderRoot.querySelector<HTMLElement>('.panel')?.focus();
  }

  async #load(review: Review): Promise<void> {
    const { client, tool } = review;
    if (!client || !tool) return;
    const load = ++review.loads;
    const latest = await client.getChange(tool).catch((error: Error) => error);
    if (load !== review.loads) return;
    if (latest instanceof Error) review.loadError = describeFailure(latest, this.#toolbay.t);
    else {
      const { shown } = review;
      const isAnother = shown?.change && latest.change && shown.present.fingerprint !== latest.present.fingerprint;
      review.loadError = undefined;
      review.newer = isAnother ? latest : undefined;
      review.shown = isAnother ? shown : latest;
      review.isAccepted &&= !latest.change;
    }
    this.requestUpdate();
  }

  async #accept(change: ToolChange): Promise<void> {
    const review = this.#review;
    if (review.isBusy || review.newer || !emit(this, 'change-accept', { change })) return;
    Object.assign(review, { isBusy: true, error: undefined });
    this.requestUpdate();
    try {
      await review.client?.acceptChanges([{ name: change.name, fingerprint: change.present.fingerprint }]);
      if (review !== this.#review) return;
      this.#setStateAndFocus({ isAccepted: true, shown: { ...change, change: undefined }, newer: undefined });
      emit(this, 'change-accepted', { change }, { cancelable: false });
    } catch (error) {
      if ((error as GatewayError).code !== 'changed_again') review.error = (error as Error).message;
    } finally {
      await this.#load(review);
      review.isBusy = false;
      this.requestUpdate();
    }
  }
}
