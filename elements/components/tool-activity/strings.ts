import type { StringsOf, Values } from '../../strings/translate.js';

export const ACTIVITY_STRINGS = {
  activityLoading: 'Loading calls…',
  activityNone: 'No calls in this period. They appear here as they are made.',
  activityNoMatch: 'No calls fit these filters. Try a longer period.',
  activityNeedsGateway: 'Calls are recorded by a gateway. Give this element a “gateway” attribute.',
  activityOff: 'New calls are not recorded: the gateway’s record is switched off.',
  activityLost: { one: '{count} call could not be recorded.', other: '{count} calls could not be recorded.' },
  activityFilters: 'Filters',
  activityTime: 'Time',
  activityTool: 'Tool',
  activityClient: 'Client',
  activityUser: 'User',
  activityOutcome: 'Outcome',
  activityDuration: 'Duration',
  activityPeriod: 'Period',
  activityAny: 'Any outcome',
  activityHour: 'Last hour',
  activityDay: 'Last 24 hours',
  activityWeek: 'Last 7 days',
  activityMonth: 'Last 30 days',
  activityAll: 'All that is kept',
  activityOk: 'Worked',
  activityFailed: 'Failed',
  activityRefused: 'Refused',
  activityCancelled: 'Cancelled',
  activityCalls: { one: '{count} call', other: '{count} calls' },
  activityCount: '{outcome} {count}',
  activityChart: 'Calls over time. The most, {count}, were around {time}.',
  activityTable: 'Calls, newest first',
  activityArguments: 'Arguments',
  activityLive: 'Live',
  activityPaused: 'Paused',
  activityPause: 'Pause',
  activityResume: 'Resume',
  activityOlder: 'Older',
  activityNewer: 'Newer',
  activityKept: { one: 'Kept for {count} day', other: 'Kept for {count} days' },
  activityExport: 'Export {format}',
  activityWhyDisabled: 'Switched off',
  activityWhyUnknown: 'No such tool',
  activityWhyTooMany: 'Too many calls',
  activityWhyDenied: 'Denied',
  activityWhyUnanswered: 'Not approved in time',
  activityWhyPending: 'Needed approval',
  activityWhySignIn: 'Needed a sign-in',
  activityWhyToolError: 'The tool’s error',
  activityWhyServerError: 'The server’s error',
  activityWhyUnreachable: 'Server unreachable',
  activityWhyTimeout: 'Timed out',
};

export type ActivityKey = keyof typeof ACTIVITY_STRINGS;
export type Translate = (key: ActivityKey, values?: Values) => string;

declare module '../../strings/translate.js' {
  interface Strings extends StringsOf<typeof ACTIVITY_STRINGS> {}
}
