import type { StringsOf } from '../../strings/translate.js';

export const ACCOUNT_STRINGS = {
  accountSignIn: 'Sign in',
  accountSignInLabel: 'Sign in to {title}',
  accountSignOut: 'Sign out',
  accountSignOutLabel: 'Sign out of {title}',
  accountSignedIn: 'Signed in with your own account.',
  accountOptional: 'You can sign in with your own account.',
  accountNotNeeded: 'This server needs no sign-in.',
  accountNoServer: 'There is no server “{server}” for you.',
  accountWaiting: 'Finish signing in in the other window.',
  accountBlocked: 'The browser blocked the sign-in window. Allow pop-ups for this page, and try again.',
  accountKey: 'API key',
  accountKeyHint: 'Kept encrypted, and sent to this server only.',
  accountGetKey: 'Get a key',
  accountSave: 'Save',
  accountCancel: 'Cancel',
};

declare module '../../strings/translate.js' {
  interface Strings extends StringsOf<typeof ACCOUNT_STRINGS> {}
}
