import type { CallOutcome } from '../../../core/activity-wire.js';
import { formatNumber } from '../tool-result/files.js';
import type { ActivityKey, Translate } from './strings.js';

export const OUTCOME_LABELS: Record<CallOutcome, ActivityKey> = {
  ok: 'activityOk',
  failed: 'activityFailed',
  refused: 'activityRefused',
  cancelled: 'activityCancelled',
};

const CAUSE_LABELS = new Map<string, ActivityKey>([
  ['tool_disabled', 'activityWhyDisabled'],
  ['not_found', 'activityWhyUnknown'],
  ['too_many_requests', 'activityWhyTooMany'],
  ['approval_denied', 'activityWhyDenied'],
  ['approval_unanswered', 'activityWhyUnanswered'],
  ['approval_pending', 'activityWhyPending'],
  ['sign_in_needed', 'activityWhySignIn'],
  ['tool_error', 'activityWhyToolError'],
  ['upstream_error', 'activityWhyServerError'],
  ['upstream_failed', 'activityWhyServerError'],
  ['upstream_unreachable', 'activityWhyUnreachable'],
  ['upstream_timeout', 'activityWhyTimeout'],
]);

/** A cause that has no words here is shown as its code. */
export function describeCause(cause: string, t: Translate): string {
  const key = CAUSE_LABELS.get(cause);
  return key ? t(key) : cause;
}

export function formatDuration(ms: number, lang: string): string {
  const [value, unit] = ms < 1000 ? [ms, 'millisecond'] : [ms / 1000, 'second'];
  return formatNumber(value, lang, { style: 'unit', unit, maximumFractionDigits: 1 });
}

/** Gives the time of day, with the date unless that is today. */
export function timeFormat(lang: string, second?: '2-digit'): (time: string) => string {
  const clock = { hour: 'numeric', minute: '2-digit', second } as const;
  try {
    const today = new Date().toDateString();
    const [short, long] = [
      new Intl.DateTimeFormat(lang, clock),
      new Intl.DateTimeFormat(lang, { month: 'short', day: 'numeric', ...clock }),
    ];
    return (time) => (new Date(time).toDateString() === today ? short : long).format(new Date(time));
  } catch {
    // The page's `lang` is not a language tag.
    return timeFormat('en', second);
  }
}
