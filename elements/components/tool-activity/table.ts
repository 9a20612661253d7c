import { html, nothing, type TemplateResult } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import type { RecordedCall } from '../../../core/activity-wire.js';
import type { Translate } from './strings.js';
import { describeCause, formatDuration, OUTCOME_LABELS, timeFormat } from './wording.js';

/** The roles are spelt out because the narrow layout's `display` takes them away in some browsers. */
export function table(calls: readonly RecordedCall[], showsUsers: boolean, t: Translate, lang: string): TemplateResult {
  const time = timeFormat(lang, '2-digit');
  const row = ({ at, user, client, tool, outcome, cause, durationMs, arguments: args }: RecordedCall): TemplateResult =>
    html`<tr role="row" part="call">
      <td role="cell" class="time"><time datetime=${at} title=${at}>${time(at)}</time></td>
      <td role="cell" class="tool">${
        args === undefined
          ? html`<bdi>${tool}</bdi>`
          : html`<details><summary><bdi>${tool}</bdi><span class="unseen"> ${t('activityArguments')}</span></summary><code dir="ltr" part="arguments">${args}</code></details>`
      }</td>
      ${showsUsers ? html`<td role="cell" class="who"><bdi>${user}</bdi></td>` : nothing}
      <td role="cell" class="who"><bdi>${client}</bdi></td>
      <td role="cell" class="outcome">
        <i class="dot ${outcome}"></i>${outcome in OUTCOME_LABELS ? t(OUTCOME_LABELS[outcome]) : outcome}
        ${cause ? html`<span class="small">${describeCause(cause, t)}</span>` : nothing}
      </td>
      <td role="cell" class="duration">${formatDuration(durationMs, lang)}</td>
    </tr>`;
  return html`<table role="table" part="table" aria-label=${t('activityTable')}>
    <thead><tr role="row">
      <th role="columnheader">${t('activityTime')}</th>
      <th role="columnheader">${t('activityTool')}</th>
      ${showsUsers ? html`<th role="columnheader">${t('activityUser')}</th>` : nothing}
      <th role="columnheader">${t('activityClient')}</th>
      <th role="columnheader">${t('activityOutcome')}</th>
      <th role="columnheader" class="duration">${t('activityDuration')}</th>
    </tr></thead>
    <tbody>${repeat(calls, ({ id }) => id, row)}</tbody>
  </table>`;
}
