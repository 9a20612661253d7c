import type { StringsOf } from '../../strings/translate.js';

export const CHANGE_STRINGS = {
  diffLoading: 'Loading the difference…',
  diffNeedsGateway: 'Changes are kept by a gateway. Give this element a “gateway” and a “tool” attribute.',
  diffNone: 'This tool has not changed.',
  diffNew: 'New',
  diffChanged: 'Changed',
  diffHeld: 'It stays off until you accept it.',
  diffMarked: 'Accepting it clears the mark.',
  diffTitle: 'Title',
  diffDescription: 'Description',
  diffInputSchema: 'Input schema',
  diffOutputSchema: 'Output schema',
  diffAnnotations: 'Annotations',
  diffAdded: 'added:',
  diffRemoved: 'removed:',
  diffFolded: { one: '{count} unchanged line', other: '{count} unchanged lines' },
  diffInvisible: 'It has gained invisible characters, which a model reads. They are shown in boxes.',
  diffNotKept: 'Its earlier definition is no longer kept. This is the present one.',
  diffTooFine: 'The difference is in a number that is too long to show here.',
  diffAgain: 'It has changed again.',
  diffShowLatest: 'Show latest',
  diffAccept: 'Accept',
  diffAcceptLabel: 'Accept {name}',
  diffAccepted: 'Accepted.',
};

declare module '../../strings/translate.js' {
  interface Strings extends StringsOf<typeof CHANGE_STRINGS> {}
}
