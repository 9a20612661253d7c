import type { StringsOf } from '../../strings/translate.js';

export const NOTICE_STRINGS = {
  pageInUse: 'An assistant is using this page',
  pageWasUsed: 'An assistant used this page',
  pageCallRunning: 'Running',
  pageCallDone: 'Done',
  pageCallFailed: 'Failed',
  pageCallCancelled: 'Stopped',
  pageCallStop: 'Stop',
  pageCallStopLabel: 'Stop {tool}',
  pageCallsMore: 'And {count} more',
};

declare module '../../strings/translate.js' {
  interface Strings extends StringsOf<typeof NOTICE_STRINGS> {}
}
