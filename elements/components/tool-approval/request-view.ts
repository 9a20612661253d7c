// What a request says. All of it comes from a client, a server or a model, so it is text and nothing in it is hidden.
import { html, nothing, type TemplateResult } from 'lit';
import type { Approval, Requester } from '../../../core/approval-wire.js';
import { escapeUnseen } from '../../../core/visible-text.js';
import type { ToolbayController } from '../../controllers/toolbay-controller.js';
import { ALERT, icon } from '../../theme/icons.js';
import type { ShownArguments } from './shown-arguments.js';
import type { APPROVAL_STRINGS } from './strings.js';

type Translate = ToolbayController<typeof APPROVAL_STRINGS>['t'];

const VIA_LABELS = { mcp: 'approvalViaMcp', rest: 'approvalViaRest', page: 'approvalViaPage' } as const;

function oneLine(text: string): string {
  return escapeUnseen(text.replace(/[ \t\r\n]+/g, ' '));
}

/** Each name is in a box of its own, so that none can pass for the words around it. */
function renderRequester({ via, client, token }: Requester, t: Translate): TemplateResult {
  const named = (name?: string): unknown => (name ? html` <bdi class="name">${oneLine(name)}</bdi>` : nothing);
  return html`<dt>${t('approvalFrom')}</dt>
    <dd>${via in VIA_LABELS ? t(VIA_LABELS[via]) : via}${named(client)}${token ? ` · ${t('approvalToken')}` : nothing}${named(token)}</dd>`;
}

export function renderSummary({ tool, requester, reason }: Approval, t: Translate): TemplateResult {
  const known = [tool.title, tool.groupTitle].flatMap((text, at) =>
    text ? html`${at > 0 && tool.title ? ' · ' : nothing}<bdi>${oneLine(text)}</bdi>` : [],
  );
  return html`<dl>
      ${requester ? renderRequester(requester, t) : nothing}
      <dt>${t('approvalTool')}</dt>
      <dd>
        <code>${oneLine(tool.name)}</code>
        ${known.length > 0 ? html`<p>${known}</p>` : nothing}
        ${tool.description ? html`<p class="small description"><bdi>${oneLine(tool.description)}</bdi></p>` : nothing}
      </dd>
    </dl>
    ${reason ? html`<p class="reason" dir="auto">${reason}</p>` : nothing}`;
}

export function renderArguments({ parts, isEmpty, hasUnseen }: ShownArguments, isCut: boolean, t: Translate): unknown {
  if (isEmpty) return html`<p class="label">${t('approvalNoArguments')}</p>`;
  return html`<p class="label">
      <span id="arguments">${t('approvalArguments')}</span>
      ${isCut ? html`<span class="small warning">${t('approvalScroll')}</span>` : nothing}
    </p>
    <pre part="arguments" dir="ltr" tabindex="0" role="group" aria-labelledby="arguments">${parts}</pre>
    ${hasUnseen ? html`<p class="small warning unseen-note" part="notice">${icon(ALERT)}${t('approvalUnseen')}</p>` : nothing}`;
}

export function timeOf(iso: string | undefined, lang: string): string | undefined {
  if (!iso) return undefined;
  const format = (locale: string): string => new Date(iso).toLocaleTimeString(locale, { timeStyle: 'short' });
  try {
    return format(lang);
  } catch {
    // A page's `lang` may be no language at all.
    return format('en');
  }
}
