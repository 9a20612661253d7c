import { createSignInLink, TICKET_MINUTES } from '../../auth/browser-sessions.js';
import type { LocalKey } from '../../store/encryption/local-key.js';
import { PROGRAM } from '../program.js';
import { shellWord } from '../shell-word.js';

interface StartedGateway {
  key: LocalKey;
  /** Where browsers reach it. */
  url: string;
  /** The options with which another command finds this gateway from any folder. */
  gatewayArgs: string[];
  /** A replica is not announced, so `stdio` and `open` would start a gateway of their own. */
  isAnnounced: boolean;
}

/** What `serve` prints in local mode. It may be kept in a log, so it holds no secret that lasts. */
export function describeHowToConnect({ key, url, gatewayArgs, isAnnounced }: StartedGateway): string[] {
  const command = (name: string): string => ['toolbay', name, ...gatewayArgs.map(shellWord)].join(' ');
  const stdio = { command: process.execPath, args: [PROGRAM, 'stdio', ...gatewayArgs] };
  const byAddress = { url: `${url}/mcp`, headers: { Authorization: 'Bearer TOKEN' } };
  return [
    '',
    `Console: ${createSignInLink(key, 'console', `${url}/`)}`,
    `  The link works once, within ${TICKET_MINUTES} minutes.${isAnnounced ? ` For another: ${command('open')}` : ''}`,
    '',
    `Client: "toolbay": ${JSON.stringify(isAnnounced ? stdio : byAddress)}`,
    `  Paste that among an MCP client's servers. A client or script that connects to ${url}/mcp`,
    `  needs "Authorization: Bearer TOKEN". For a token: ${command('token create')}`,
  ];
}
