import type { StringsOf } from '../../strings/translate.js';

export const INSPECTOR_STRINGS = {
  inspectorNeedsGateway: 'Tools are run by a gateway. Give this element a “gateway” attribute.',
  inspectorChoose: 'Choose a tool to read about it and try it.',
  inspectorMore: 'Show more ({count} left)',
  inspectorOff: 'Off',
  inspectorLoading: 'Loading the tool…',
  inspectorGone: '“{name}” is not in the list of tools. Its server may be down or removed.',
  inspectorPageOnly: 'This tool lives in the page and is not shared with the gateway, so it cannot be run here.',
  inspectorIsOff: 'This tool is switched off, so the gateway will not run it.',
  inspectorSwitchOn: 'Switch on',
  inspectorReadOnly: 'Read-only',
  inspectorDestructive: 'May change or delete data',
  inspectorIdempotent: 'Safe to repeat',
  inspectorOpenWorld: 'Reaches outside systems',
  inspectorHints: 'What its server says of it',
  inspectorDefinition: 'Definition',
  inspectorRun: 'Run',
  inspectorRunAnyway: 'Run anyway',
  inspectorReset: 'Reset',
  inspectorCalls: 'Calls',
};

declare module '../../strings/translate.js' {
  interface Strings extends StringsOf<typeof INSPECTOR_STRINGS> {}
}
