import type { StringsOf, Values } from '../../strings/translate.js';

export const RESULT_STRINGS = {
  resultEmpty: 'The tool returned nothing.',
  resultError: 'The tool reported an error',
  resultStructured: 'Structured data',
  resultSource: 'Show as plain text',
  resultCopy: 'Copy',
  resultCopied: 'Copied',
  resultNotCopied: 'The browser did not allow copying. Select the text instead.',
  resultDownload: 'Download',
  resultDownloadLabel: 'Download {name}',
  resultMore: 'Show more',
  resultMoreItems: 'Show more ({count} left)',
  resultShown: '{shown} of {count} characters',
  resultItems: { one: '{count} item', other: '{count} items' },
  resultKeys: { one: '{count} key', other: '{count} keys' },
  resultImage: 'Image from the tool',
  resultAudio: 'Audio from the tool',
  resultFile: 'File',
  resultNotShown: 'This cannot be shown here. Download it to open it.',
  resultDamaged: 'This file is damaged: its data is not valid base64.',
  resultUnknown: 'Content of another kind',
};

export type ResultText = (key: keyof typeof RESULT_STRINGS, values?: Values) => string;

declare module '../../strings/translate.js' {
  interface Strings extends StringsOf<typeof RESULT_STRINGS> {}
}
