import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { DEFAULT_MAX_NAME_LENGTH } from '../../../core/names.js';
import { escapeUnseen } from '../../../core/visible-text.js';
import type { ClientWindow, WindowRule } from '../../config/client-window.js';
import { isWithin, projectSeenFrom, realFolder } from '../../config/project-folders.js';
import { type Client, rulesOf } from './client.js';
import { asSeenBy, gatewayServers } from './gateway-servers.js';
import { findClient } from './known-clients.js';
import { ENTRY_NAME, gatewayOptions, ownEntries } from './own-entries.js';
import type { GatewayNaming, MovedServer, Rule } from './rules/rule.js';
import { Settings, UnreadableSettings } from './rules/settings.js';

async function namingOf(client: Client, settings: Settings, maxNameLength: unknown): Promise<GatewayNaming> {
  const project = settings.project as string;
  const entries = [];
  for (const file of [...client.projectFiles.map((name) => join(project, name)), client.userFile(settings)]) {
    const root = await settings.servers(file);
    const here = client.projectSections?.(root).filter((found) => isWithin(project, found.project)) ?? [];
    for (const section of [...here.map((found) => found.section), client.section(file, root)]) {
      entries.push(...ownEntries(root, section));
    }
  }
  const [entryName = ENTRY_NAME, entry = {}] = entries[0] ?? [];
  return {
    entryName,
    hidesNames: (gatewayOptions(entry)?.get('--tools') ?? 'all') !== 'all',
    maxNameLength: Number(maxNameLength) || DEFAULT_MAX_NAME_LENGTH,
  };
}

function remedyFor(client: Client, rule: Rule): string {
  const command = `toolbay connect ${client.names[0]}`;
  if (!rule.rewrite)
    return `To use this server here, run "${command} --undo" and then "${command} --move" in this folder.`;
  const isShared = rule.layer.scope === 'team' && rule.layer.rewriteFile === rule.layer.file;
  return `Run "${command} --move${isShared ? ` --file ${client.projectFiles[0]}` : ''}" in this folder to rewrite it.`;
}

function toWindowRule(client: Client, server: MovedServer, rule: Rule): WindowRule[] {
  const { effect, tools, what, layer } = rule;
  if (effect === 'allow' || effect === 'offer' || rule.isUncertain) return [];
  const place = `${client.title} has ${what} (${layer.file})`;
  const problem = `, which ${rule.obstacle ?? 'does not know the new names'}. ${remedyFor(client, rule)}`;
  const reason = escapeUnseen(place + (effect === 'guard' ? problem : `. ${rule.remedy ?? ''}`.trimEnd()));
  return [{ server: server.id, ...(tools && { tools }), action: effect === 'ask' ? 'ask' : 'deny', reason }];
}

async function rulesFor(client: Client, settings: Settings, config: string): Promise<WindowRule[]> {
  const root = await settings.root(config);
  const gateway = await namingOf(client, settings, root.maxNameLength);
  const window = { client: client.names[0], project: settings.project as string };
  const servers = gatewayServers(config, root)
    .filter(({ project }) => project === undefined || projectSeenFrom(window, project))
    .flatMap((server) => asSeenBy(client, server, gateway));
  const found: WindowRule[] = [];
  for (const server of servers) {
    const isReplaced = (other: MovedServer): boolean =>
      other.isFromClient && other.name === server.name && (other.project ?? '').length > (server.project ?? '').length;
    if (server.isFromClient && servers.some(isReplaced)) {
      found.push({ server: server.id, action: 'deny', reason: 'This project has a server of its own with that name.' });
    }
    for (const rule of await rulesOf(client, server, settings)) found.push(...toWindowRule(client, server, rule));
  }
  return found;
}

/** What the client's own settings forbid in this window. `file` is the gateway's config, if it has one. */
export async function readWindowRules(
  window: Pick<ClientWindow, 'client' | 'folder' | 'project' | 'env'>,
  file: string | undefined,
): Promise<WindowRule[]> {
  const client = findClient(window.client ?? '');
  if (!client?.rules || file === undefined) return [];
  try {
    // The gateway keeps the servers of a config that has gone.
    if (!existsSync(file)) throw new UnreadableSettings(`${file} does not exist.`);
    return await rulesFor(client, new Settings(window.env, realFolder(window.project)), file);
  } catch (error) {
    if (!(error instanceof UnreadableSettings)) throw error;
    const reason = `What ${client.title} forbids is not known, so nothing is offered. Correct this, and restart it: ${error.message}`;
    return [{ server: '*', action: 'deny', reason }];
  }
}
