import type { StringsOf } from '../../strings/translate.js';

export const SERVER_STRINGS = {
  serversLoading: 'Loading servers…',
  serversNone: 'No servers yet. Add one below, by its URL or from its config snippet.',
  serversNeedGateway: 'Servers are kept by a gateway. Give this element a “gateway” attribute.',
  serverTools: { one: '{count} tool', other: '{count} tools' },
  serverDisabled: 'Disabled',
  serverOfConfig: 'From the gateway’s config',
  serverShared: 'Shared by an admin',
  serverReconnect: 'Reconnect',
  serverReconnectLabel: 'Reconnect {title}',
  serverRemove: 'Remove',
  serverRemoveLabel: 'Remove {title}',
  serverConfirm: 'Remove {title} and its tools?',
  serverKeep: 'Keep',
  serverRemoved: 'Removed {title}.',
  serverAdded: 'Added {names}.',
  serverSource: 'Add a server',
  serverSourceHint: 'Its URL, or a JSON snippet from its instructions or from another MCP client’s config.',
  serverName: 'Name',
  serverNameHint: 'Goes before its tools’ names.',
  serverKey: 'API key',
  serverKeyHint: 'Optional. Sent to it as a bearer token.',
  serverAdd: 'Add server',
  serverAdding: 'Adding…',
  serverRefused: '{name} was not added. {reason}',
  snippetEmpty: 'Enter a URL that starts with https://, or paste a JSON snippet.',
  snippetTooLong: 'This is longer than {limit} characters. Paste only the part that names the server.',
  snippetSyntax: 'This is not valid JSON: see line {line}, column {column}.',
  snippetNoServer: 'This snippet names no server. It should hold a “url”.',
  snippetCommand:
    '{name} runs a command, which only the gateway’s config file may do. Add it there, under “mcpServers”.',
  snippetUrl: '{name} needs a “url” that starts with https:// or http://.',
  snippetHeaders: 'The “headers” of {name} must be names with text values.',
  snippetVariable: '{name} uses {variable}. Variables are not filled in here: put the value in its place.',
};

declare module '../../strings/translate.js' {
  interface Strings extends StringsOf<typeof SERVER_STRINGS> {}
}
