import type { StringsOf } from '../../strings/translate.js';

export const VIEW_STRINGS = {
  viewLoading: 'Connecting…',
  viewNeedsGateway: 'No gateway is set. Give this element a “gateway” attribute.',
  viewEmpty: 'Nothing to show yet',
  viewEmptyHelp: 'Ask your assistant for a form or a dashboard. It appears here as soon as it is built.',
  viewStopped: 'This view was stopped',
  viewStoppedHelp: 'The cause: {reason}. Ask your assistant to start it again.',
  viewApps: 'Choose a view',
  viewNoApp: 'Nothing is at {path}',
  viewFailed: 'That did not work. {reason}',
  viewSwitches: 'Your tools',
};

declare module '../../strings/translate.js' {
  interface Strings extends StringsOf<typeof VIEW_STRINGS> {}
}
