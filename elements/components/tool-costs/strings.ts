import type { StringsOf } from '../../strings/translate.js';

export const COST_STRINGS = {
  costsCaption: 'Where the tokens go',
  costsOthers: { one: '{count} other', other: '{count} others' },
  costsShare: '{percent}%',
  costsNone: 'No tool is on, so none costs anything.',
  explanation:
    'The model reads every tool that is on with each message. That costs tokens, and above about {limit} tools it picks the wrong one more often. Switch off what you do not need.',
};

declare module '../../strings/translate.js' {
  interface Strings extends StringsOf<typeof COST_STRINGS> {}
}
