import type { StringsOf } from '../../strings/translate.js';

export const CALL_STRINGS = {
  callIdle: 'Not started',
  callWaiting: 'Waiting',
  callRunning: 'Running',
  callDone: 'Done',
  callFailed: 'Failed',
  callDenied: 'Denied',
  callCancelled: 'Cancelled',
  callNews: '{tool}: {status}',
  callCancel: 'Cancel',
  callCancelLabel: 'Cancel {tool}',
  callProgress: 'Progress of {tool}',
  callSteps: '{progress} of {total}',
  callArguments: 'Arguments',
  callNoArguments: 'None',
  callResult: 'Result',
  callCancelledHelp: 'Anything that the tool had already done is not undone.',
  callNeedsGateway: 'No gateway is set. Give this element a “gateway” attribute.',
  callNeedsTool: 'No tool is named. Give this element a “tool” attribute.',
};

declare module '../../strings/translate.js' {
  interface Strings extends StringsOf<typeof CALL_STRINGS> {}
}
