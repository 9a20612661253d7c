import type { StringsOf } from '../../strings/translate.js';

export const APPROVAL_STRINGS = {
  approvalHeading: 'Allow this call?',
  approvalAnnounce: '{tool} is waiting for your approval.',
  approvalMore: { one: '{count} more waiting', other: '{count} more waiting' },
  approvalFrom: 'From',
  approvalTool: 'Tool',
  approvalToken: 'token',
  approvalViaMcp: 'MCP client',
  approvalViaRest: 'REST API',
  approvalViaPage: 'This page',
  approvalArguments: 'Arguments',
  approvalNoArguments: 'No arguments',
  approvalScroll: 'Scroll to see all',
  approvalUnseen: 'The arguments hold invisible characters, shown as codes.',
  approvalExpires: 'Answer by {time}',
  approvalOnce: 'Allow once',
  approvalAlways: 'Always allow',
  approvalAlwaysHint: 'With any arguments, from any of your clients, until the tool changes',
  approvalDeny: 'Deny',
  approvalAllowedOnce: 'Allowed once',
  approvalAllowedAlways: 'Always allowed',
  approvalDenied: 'Denied',
  approvalGone: 'That call was no longer waiting. It was answered elsewhere, cancelled, or ran out of time.',
  approvalNotSent: 'Your answer was not taken. {reason}',
  approvalNone: 'No calls are waiting for you.',
};

declare module '../../strings/translate.js' {
  interface Strings extends StringsOf<typeof APPROVAL_STRINGS> {}
}
