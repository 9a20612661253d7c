import type { StringsOf, Values } from '../../strings/translate.js';

export const APP_STRINGS = {
  appTitle: 'App of {tool}',
  appSandboxed: 'Sandboxed app',
  appReaches: 'Can reach {hosts}',
  appLoading: 'Loading the app…',
  appExpand: 'Fill the window',
  appCollapse: 'Back to the page',
  appClosed: 'The app is closed.',
  appReopen: 'Open it again',
  appFailed: 'The app could not be shown. {reason}',
  appRetry: 'Try again',
  appNone: 'This tool has no MCP App.',
  appNeedsGateway: 'Its host has no gateway.',
  appNotHtml: 'Its server gave no text/html;profile=mcp-app for {uri}.',
  appTooLarge: 'It has more than {count} characters.',
  appBlocked: 'Its frame did not load. If this page has a Content-Security-Policy, add {origin} to frame-src.',
  appWantsLink: 'The app wants to open this link',
  appWantsMessage: 'The app wants to send this as your message',
  appOpenLink: 'Open link',
  appSendMessage: 'Send message',
  appDismiss: 'Dismiss',
};

export type AppText = (key: keyof typeof APP_STRINGS, values?: Values) => string;

declare module '../../strings/translate.js' {
  interface Strings extends StringsOf<typeof APP_STRINGS> {}
}
