import { html, nothing, svg, type TemplateResult } from 'lit';
import { type ActivityCounts, CALL_OUTCOMES, type OutcomeCounts } from '../../../core/activity-wire.js';
import type { Translate } from './strings.js';
import { OUTCOME_LABELS, timeFormat } from './wording.js';

const HEIGHT = 100;
/** One failure among thousands of calls must still show. */
const MIN_HEIGHT = 4;

const sumOf = (counts: OutcomeCounts): number => CALL_OUTCOMES.reduce((sum, outcome) => sum + counts[outcome], 0);

/** A stacked bar for each step of time, under the totals, which are its legend. */
export function chart({ steps, totals }: ActivityCounts, t: Translate, lang: string): TemplateResult | typeof nothing {
  const most = Math.max(0, ...steps.map(sumOf));
  const busiest = steps.find((step) => sumOf(step) === most);
  if (most === 0 || !busiest) return nothing;
  const time = timeFormat(lang);
  const outcomesIn = (counts: OutcomeCounts) => CALL_OUTCOMES.filter((outcome) => counts[outcome] > 0);
  const label = (counts: OutcomeCounts, outcome: keyof OutcomeCounts): string =>
    t('activityCount', { outcome: t(OUTCOME_LABELS[outcome]), count: counts[outcome] });
  const bars = steps.map((step, index) => {
    const outcomes = outcomesIn(step);
    const room = HEIGHT - MIN_HEIGHT * outcomes.length;
    let top = HEIGHT;
    const parts = outcomes.map((outcome) => {
      const height = MIN_HEIGHT + (room * step[outcome]) / most;
      top -= height;
      return svg`<rect class=${outcome} x=${index + 0.12} width="0.76" y=${top} height=${height} />`;
    });
    const title = [time(step.at), ...outcomes.map((outcome) => label(step, outcome))].join('\n');
    return svg`<g><title>${title}</title><rect class="step" x=${index} width="1" height=${HEIGHT} />${parts}</g>`;
  });
  const marks = [0, steps.length >> 1, steps.length - 1].map(
    (index) => html`<span>${time(steps[index]?.at ?? busiest.at)}</span>`,
  );
  return html`<div class="chart" part="chart">
    <p class="totals">
      <strong>${t('activityCalls', { count: sumOf(totals) })}</strong>
      ${outcomesIn(totals).map((outcome) => html`<span class="small"><i class="dot ${outcome}"></i>${label(totals, outcome)}</span>`)}
    </p>
    <svg role="img" aria-label=${t('activityChart', { count: most, time: time(busiest.at) })}
      viewBox="0 0 ${steps.length} ${HEIGHT}" preserveAspectRatio="none">${bars}</svg>
    <p class="axis small" dir="ltr" aria-hidden="true">${marks}</p>
  </div>`;
}
