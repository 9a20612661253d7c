import { html, nothing, type TemplateResult } from 'lit';
import { property } from 'lit/decorators.js';
import { keyed } from 'lit/directives/keyed.js';
import type { Approval, Decision } from '../../../core/approval-wire.js';
import { ConnectedElement } from '../../connected-element.js';
import { ToolbayController } from '../../controllers/toolbay-controller.js';
import { emit } from '../../events.js';
import { describeFailure } from '../../picker/notices.js';
import { clientOf } from '../../state/client-of.js';
import type { ToolStore } from '../../state/tool-store.js';
import { PICKER_STRINGS } from '../../strings/picker-strings.js';
import { baseStyles } from '../../theme/base-styles.js';
import { formStyles } from '../../theme/form-styles.js';
import { ALERT, CROSS, icon } from '../../theme/icons.js';
import { Claims } from './claims.js';
import { ClickGuard } from './click-guard.js';
import { renderArguments, renderSummary, timeOf } from './request-view.js';
import { type ShownArguments, showArguments } from './shown-arguments.js';
import { APPROVAL_STRINGS } from './strings.js';
import { styles } from './styles.js';
import { WaitingCalls } from './waiting-calls.js';

const SHIELD = 'M8 1.5 2.5 3.5v4c0 3.3 2.2 5.8 5.5 7 3.3-1.2 5.5-3.7 5.5-7v-4zM8 5v3.2m0 2.3v.01';
const OUTCOMES = { once: 'approvalAllowedOnce', always: 'approvalAllowedAlways', deny: 'approvalDenied' } as const;

/** The request that is shown, and its state. */
interface Card {
  readonly approval: Approval;
  readonly shown: ShownArguments;
  isBusy?: boolean;
  isCut?: boolean;
  decision?: Decision;
}

/**
 * Asks the user about calls that wait for approval, one at a time: who is calling, the tool and the exact arguments.
 * It floats in a corner of the page, shows nothing while no call waits, and needs the `approve` scope.
 *
 * @tag tool-approval
 * @slot empty - With `inline`, shown when no call is waiting.
 * @csspart panel - The box around a request.
 * @csspart header - The question, and how many more are waiting.
 * @csspart arguments - The arguments.
 * @csspart actions - The row of buttons.
 * @csspart notice - A warning, or why an answer was not taken.
 * @fires {ApprovalDecisionEvent} approval-decision - The user has answered. Cancel it to leave the request open.
 */
export class ToolApproval extends ConnectedElement {
  static override styles = [baseStyles, formStyles, styles];

  /** Shows requests in the flow of the page, not in a corner. */
  @property({ type: Boolean }) inline = false;
  /** Shows only the gateway's approval with this id, inline. */
  @property() approval?: string;
  /** A request of your own, shown inline. Its answer goes to `approval-decision` and nowhere else. JSON as an attribute. */
  @property({ type: Object }) request?: Approval;

  readonly #toolbay = new ToolbayController(this, { ...PICKER_STRINGS, ...APPROVAL_STRINGS });
  readonly #guard = new ClickGuard(this, () => this.renderRoot.querySelector('.actions'));
  readonly #claims = new Claims(this);
  #followed?: ToolStore;
  #waiting?: WaitingCalls;
  #card?: Card;
  #error?: string;
  #hadFocus = false;
  #focusCameFrom?: HTMLElement;

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#follow(undefined);
  }

  protected override render(): TemplateResult {
    const { catalog, t } = this.#toolbay;
    this.#hadFocus = this.#hasFocus;
    this.#follow(this.request || !this.isConnected ? undefined : catalog?.store);
    const approvals = this.#approvals;
    const card = this.#selectCard(approvals[0]);
    const isFloating = !this.inline && !this.request && !this.approval;
    this.toggleAttribute('data-floating', isFloating);
    const content = card ? keyed(card, this.#request(card, approvals.length - 1)) : this.#notice(this.#error);
    const announcement = card && !card.decision ? t('approvalAnnounce', { tool: card.approval.tool.name }) : '';
    return html`<p class="unseen" role="alert">${announcement}</p>
      ${
        card || this.#error
          ? html`<div class="panel" part="panel" popover=${isFloating ? 'manual' : nothing} tabindex="-1"
              role="group" aria-label=${t('approvalHeading')} @focusin=${this.#handleFocusIn}>${content}</div>`
          : this.#idle()
      }`;
  }

  /** It never takes the focus by itself: a key that was meant for the page would answer. */
  protected override updated(): void {
    const panel = this.renderRoot.querySelector<HTMLElement>('.panel');
    if (panel?.popover && this.isConnected) panel.togglePopover(true);
    if (this.#hadFocus && !this.#hasFocus) (panel ?? this.#focusCameFrom)?.focus({ preventScroll: true });
    const box = this.renderRoot.querySelector('pre');
    if (box && this.#card && !this.#card.isCut && box.scrollHeight > box.clientHeight + 1) {
      this.#card.isCut = true;
      queueMicrotask(() => this.requestUpdate());
    }
  }

  /** `:focus-within` does not reach out of the top layer. */
  get #hasFocus(): boolean {
    return !!this.shadowRoot?.activeElement;
  }

  get #approvals(): readonly Approval[] {
    if (this.request) return [this.request];
    const approvals = this.#waiting?.approvals ?? [];
    return this.approval ? approvals : approvals.filter((approval) => !this.#claims.has(approval));
  }

  #follow(store: ToolStore | undefined): void {
    const only = this.approval || undefined;
    if (store === this.#followed && (!this.#waiting || only === this.#waiting.only)) return;
    const client = clientOf(store);
    this.#waiting?.close();
    this.#followed = store;
    this.#error = undefined;
    this.#waiting = store && client && new WaitingCalls(store, client, () => this.requestUpdate(), only);
  }

  /** The request that is shown stays until it ends, also if an older one turns up from another replica. */
  #selectCard(first: Approval | undefined): Card | undefined {
    const shown = this.#card?.approval;
    const isSame = (other: Approval): boolean => other === shown || JSON.stringify(other) === JSON.stringify(shown);
    if (!shown || !this.#approvals.some((other) => other.id === shown.id && isSame(other))) {
      this.#card = first && { approval: first, shown: showArguments(first) };
    }
    this.#guard.show(this.#card?.decision || !this.isConnected ? undefined : this.#card);
    return this.#card;
  }

  #idle(): unknown {
    const { t } = this.#toolbay;
    const { approvals, failure } = this.#waiting ?? {};
    if (!this.inline || this.approval) return nothing;
    if (failure) return html`<p class="idle warning" part="notice" role="status">${describeFailure(failure, t)}</p>`;
    return approvals ? html`<p class="idle"><slot name="empty">${t('approvalNone')}</slot></p>` : nothing;
  }

  #request(card: Card, more: number): TemplateResult {
    const { t, lang } = this.#toolbay;
    const { approval, shown, isCut = false, decision } = card;
    const time = !decision && timeOf(approval.expiresAt, lang);
    const asides = [more > 0 && t('approvalMore', { count: more }), time && t('approvalExpires', { time })];
    return html`<div class="header" part="header">
        ${icon(SHIELD)}<strong>${t('approvalHeading')}</strong>
        <span class="small">${asides.filter(Boolean).join(' · ')}</span>
      </div>
      <div class="body">${renderSummary(approval, t)}${renderArguments(shown, isCut, t)}</div>
      ${this.#notice(this.#error)}
      ${decision ? html`<p class="outcome ${decision === 'deny' ? 'danger' : 'success'}" role="status">${t(OUTCOMES[decision])}</p>` : this.#actions(card)}`;
  }

  #actions(card: Card): TemplateResult {
    const { t } = this.#toolbay;
    const guard = this.#guard;
    const button = (decision: Decision, label: string, hint?: string): TemplateResult =>
      html`<button class="button ${decision === 'once' ? 'primary' : decision}" title=${hint ?? nothing}
        aria-disabled=${!guard.isReady || !!card.isBusy}
        @click=${(event: MouseEvent) => guard.accepts(event) && this.#answer(card, decision)}>${label}</button>`;
    return html`<div class="actions" part="actions" @pointerdown=${guard.begin} @keydown=${guard.begin}>
      ${button('deny', t('approvalDeny'))}
      ${card.approval.offersAlways ? button('always', t('approvalAlways'), t('approvalAlwaysHint')) : nothing}
      ${button('once', t('approvalOnce'))}
    </div>`;
  }

  #notice(message: string | undefined): unknown {
    if (!message) return nothing;
    const dismiss = (): void => {
      this.#error = undefined;
      this.requestUpdate();
    };
    return html`<div class="notice danger" part="notice">
      ${icon(ALERT)}<span role="alert">${message}</span>
      <button class="icon-button" aria-label=${this.#toolbay.t('dismiss')} @click=${dismiss}>${icon(CROSS)}</button>
    </div>`;
  }

  #handleFocusIn({ relatedTarget }: FocusEvent): void {
    if (relatedTarget instanceof HTMLElement && !this.renderRoot.contains(relatedTarget))
      this.#focusCameFrom = relatedTarget;
  }

  async #answer(card: Card, decision: Decision): Promise<void> {
    const { t } = this.#toolbay;
    const { approval } = card;
    const waiting = this.#waiting;
    if (card !== this.#card || card.isBusy || !emit(this, 'approval-decision', { approval, decision })) return;
    this.#error = undefined;
    if (waiting) card.isBusy = true;
    else card.decision = decision;
    this.requestUpdate();
    await waiting?.answer(approval.id, decision).catch((error: Error & { code?: string }) => {
      if (waiting !== this.#waiting) return;
      const reason = describeFailure(error, t);
      this.#error = error.code === 'not_found' ? t('approvalGone') : t('approvalNotSent', { reason });
      card.isBusy = false;
      this.requestUpdate();
    });
  }
}
