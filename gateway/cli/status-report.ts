import type { ServerInfo, ServerProcess } from '../../core/wire.js';
import { alignColumns } from './columns.js';
import { withoutControls } from './running/terminal-log.js';

export function isFailing({ status }: ServerInfo): boolean {
  return status === 'error' || status === 'unauthorized';
}

function stateOf(server: ServerInfo, enabled: number): string {
  const { status, type, tools, processes = [] } = server;
  if (status === 'unauthorized') return server.account ? 'needs a sign-in' : 'refused';
  if (status === 'error') return 'failing';
  if (status !== 'ready') return status;
  if (processes.length > 0) return 'running';
  if (tools > 0 && enabled === 0) return 'off';
  return type === 'stdio' ? 'idle' : 'connected';
}

function describeProcess({ pid, client, folder }: ServerProcess): string {
  return `Process ${pid}${client ? `, for ${client}` : ''}${folder ? `, in ${folder}` : ''}`;
}

function detailsOf({ error, warnings = [], project, processes = [], account, status }: ServerInfo): string[] {
  return [
    ...(error?.split('\n') ?? []),
    ...(account && status === 'unauthorized' ? ['Run "toolbay open" to sign in.'] : []),
    ...warnings,
    ...(project ? [`Only in ${project}`] : []),
    ...processes.map(describeProcess),
  ];
}

/** One line for each server, with its causes and processes below it. `toolsOn` are the tools that are switched on. */
export function describeServers(servers: ServerInfo[], toolsOn: { group: string }[], isLocal: boolean): string {
  if (servers.length === 0)
    return 'There are no servers. Add one with "toolbay add", or "toolbay connect CLIENT --move".';
  const rows = servers.map((server) => {
    const enabled = toolsOn.filter(({ group }) => group === server.group).length;
    const count = server.tools > 0 ? `${enabled} of ${server.tools} ${server.tools === 1 ? 'tool' : 'tools'} on` : '';
    return [server.id, stateOf(server, enabled), count];
  });
  const table = alignColumns(rows);
  const lines = servers.flatMap((server, index) => [table[index], ...detailsOf(server).map((line) => `    ${line}`)]);
  if (rows.some(([, state]) => state === 'idle')) lines.push('', 'An idle command starts at its first call.');
  const sharedByDefault = servers.filter(
    ({ type, session, status }) => type === 'stdio' && !session && status !== 'disabled',
  );
  if (isLocal && sharedByDefault.length > 0) {
    lines.push(
      '',
      `All windows share one process of ${sharedByDefault.map(({ id }) => id).join(', ')}, and so one folder and environment.`,
      'For a process in each window, run "toolbay connect CLIENT --move" again if that moved the server. Otherwise give it',
      '"session": "client" in the config, and no "cwd". "session": "shared" keeps it as it is.',
    );
  }
  return withoutControls(lines.join('\n'));
}
