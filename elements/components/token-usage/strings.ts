import type { StringsOf } from '../../strings/translate.js';

export const USAGE_STRINGS = {
  usageTokens: { one: '{about}{count} token', other: '{about}{count} tokens' },
  usageSplit: '{about}{input} in · {about}{output} out',
  usageNumber: '{about}{count}',
  usageCaption: 'Tokens of each turn',
  usageTurn: 'Turn',
  usageInput: 'In',
  usageOutput: 'Out',
  usageTotal: 'Total',
  usageEstimated: '~ is an estimate, where the provider did not count.',
  usageLeftThisHour: '{count} of {tokens} left this hour',
  usageLeftToday: '{count} of {tokens} left today',
  usageLeftThisMonth: '{count} of {tokens} left this month',
};

declare module '../../strings/translate.js' {
  interface Strings extends StringsOf<typeof USAGE_STRINGS> {}
}
