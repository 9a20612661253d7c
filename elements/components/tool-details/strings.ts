import type { StringsOf } from '../../strings/translate.js';

export const DETAIL_STRINGS = {
  detailsAsk: 'Ask before each call',
  detailsAskGroup: 'Ask before calling any of these',
  detailsAskPolicy: 'Your administrator set this.',
  detailsAlways: 'You chose “Always allow”.',
  detailsTakeBack: 'Take back',
  detailsChanged: { one: '{count} tool has changed.', other: '{count} tools have changed.' },
  detailsNew: { one: '{count} tool is new.', other: '{count} tools are new.' },
  detailsAcceptAll: 'Accept all',
  detailsGone: 'This is no longer in the catalog.',
};

declare module '../../strings/translate.js' {
  interface Strings extends StringsOf<typeof DETAIL_STRINGS> {}
}
