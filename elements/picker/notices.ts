import { html, nothing, type TemplateResult } from 'lit';
import type { GatewayError } from '../client/gateway-error.js';
import type { ToolbayController } from '../controllers/toolbay-controller.js';
import type { PICKER_STRINGS } from '../strings/picker-strings.js';
import { ALERT, CROSS, icon } from '../theme/icons.js';

export type PickerController = ToolbayController<typeof PICKER_STRINGS>;

/** No answer, a dropped stream, a timeout, or a proxy's 5xx response. */
function isOffline(error: Error): boolean {
  const { status, code } = error as GatewayError;
  return status === 0 || (code === 'bad_response' && status >= 500) || /^(Type|Timeout)Error$/.test(error.name);
}

/** What is wrong with the connection, in a word. */
export function nameFailure(error: Error, t: PickerController['t']): string {
  if ((error as GatewayError).status === 401) return t('signedOut');
  return t(isOffline(error) ? 'offline' : 'error');
}

/** What is wrong with the connection, and what to do about it. */
export function describeFailure(error: Error, t: PickerController['t']): string {
  const { status, code } = error as GatewayError;
  if (code === 'unlisted_origin') return t('unlistedOrigin', { origin: location.origin });
  if (status === 401) return t('signedOutHelp');
  return isOffline(error) ? `${t('offline')}. ${t('offlineHelp')}` : error.message;
}

export function failureNotice({ catalog, t }: PickerController): TemplateResult {
  const notice =
    catalog?.failure &&
    html`<div class="notice warning" part="notice">
      ${icon(ALERT)}<span>${describeFailure(catalog.failure, t)}</span>
      <button class="button small" @click=${() => catalog.retry()}>${t('retry')}</button>
    </div>`;
  return html`<div role="status">${notice}</div>`;
}

/** Why a switch moved back. With `element`, only if that element asked for the change and no panel says it. */
export function refusalNotice({ view, t }: PickerController, element?: Element): TemplateResult | typeof nothing {
  const { refusal } = view;
  if (!refusal || (element && (view.inPanel || refusal.element !== element))) return nothing;
  const reason = isOffline(refusal.error) ? t('unreachable') : refusal.error.message;
  const dismiss = (): void => {
    view.refuse();
    (refusal.element as HTMLElement).shadowRoot?.querySelector('button')?.focus();
  };
  return html`<div class="notice danger" part="notice">
    ${icon(ALERT)}<span role="alert">${t('refused', { reason })}</span>
    <button class="icon-button" aria-label=${t('dismiss')} @click=${dismiss}>${icon(CROSS)}</button>
  </div>`;
}
