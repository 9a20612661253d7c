import type { StringsOf, Values } from '../../strings/translate.js';

export const DEBUG_STRINGS = {
  debugFilter: 'Filter',
  debugShow: 'Show',
  debugAll: 'Everything',
  debugRpc: 'JSON-RPC',
  debugModel: 'Model requests',
  debugTool: 'Tool calls',
  debugLog: 'Server logs',
  debugErrors: 'Errors',
  debugStatistics: 'Statistics',
  debugClear: 'Clear',
  debugExport: 'Export',
  debugConnections: 'Connections',
  debugEntries: 'Entries, newest first',
  debugCount: { one: '{count} entry', other: '{count} entries' },
  debugIdle: 'idle',
  debugConnecting: 'connecting',
  debugReady: 'ready',
  debugError: 'error',
  debugClosed: 'closed',
  debugPending: 'pending',
  debugKindRpc: 'rpc',
  debugKindModel: 'model',
  debugKindTool: 'tool',
  debugKindLog: 'log',
  debugSent: 'to {server}',
  debugReceived: 'from {server}',
  debugTokens: '{input} in · {output} out',
  debugRequest: 'Request',
  debugNotification: 'Notification',
  debugReply: 'Reply',
  debugArguments: 'Arguments',
  debugResult: 'Result',
  debugData: 'Data',
  debugName: 'Tool',
  debugCalls: 'Calls',
  debugFailures: 'Failed',
  debugMean: 'Mean',
  debugLongest: 'Longest',
  debugEmpty: 'Nothing yet. What the agent sends and receives will show here.',
  debugNoMatch: 'Nothing matches. Change the filter.',
  debugNoTrace: 'Give this element a host’s “trace”, or the id of a <tool-agent> in “for”.',
};

export type DebugText = (key: keyof typeof DEBUG_STRINGS, values?: Values) => string;

declare module '../../strings/translate.js' {
  interface Strings extends StringsOf<typeof DEBUG_STRINGS> {}
}
