import type { StringsOf } from '../../strings/translate.js';

export const COST_STRINGS = {
  costsCaption: 'Where the tokens go',
  costsOthers: { one: '{count} other', other: '{count} others' },
  costsShare: '{percent}%',
  costsNone: 'No tool is on, so none costs anything.',
};

declare module '../../strings/translate.js' {
  interface Strings extends StringsOf<typeof COST_STRINGS> {}
}
