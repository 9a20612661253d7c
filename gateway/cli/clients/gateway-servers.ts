import { canonicalJson } from '../../../core/canonical-json.js';
import type { JsonObject } from '../../../core/json.js';
import { Expander } from '../../config/file/expander.js';
import { Resolver } from '../../config/file/resolver.js';
import { editableSections } from '../../config/file/sections.js';
import { realFolder } from '../../config/project-folders.js';
import { listAt, objectsAt, type Path } from '../../config/value-at.js';
import type { Client } from './client.js';
import { digestOf } from './plan/journal.js';
import type { GatewayNaming, MovedServer } from './rules/rule.js';

/** A server as the gateway's config has it written. */
export interface GatewayServer {
  id: string;
  path: Path;
  entry: JsonObject;
  project?: string;
}

export function gatewayServers(file: string, root: JsonObject): GatewayServer[] {
  const resolver = new Resolver(file, process.env);
  const folderOf = ({ project }: JsonObject): string | undefined =>
    typeof project === 'string' ? realFolder(resolver.path(new Expander(resolver).text(project))) : undefined;
  return editableSections(root).flatMap((section) =>
    objectsAt(root, ...section).map(([id, entry]) => ({ id, path: [...section, id], entry, project: folderOf(entry) })),
  );
}

/** An item of a server's `movedFrom`. */
export function originOf(client: Client, name: string): string {
  return `${client.names[0]}:${name}`;
}

const COPY = 'copy of ';

/** A further item of `movedFrom`, for a server whose entry stays in a team's file and may change there. */
export function copyMarkOf(written: unknown): string {
  return COPY + digestOf(canonicalJson(written)).slice(0, 12);
}

export const isCopyMark = (origin: string): boolean => origin.startsWith(COPY);

/** Whether a server was copied from a team's entry, and that entry is no longer as it was then. */
export function isOutdated(entry: JsonObject, written: unknown): boolean {
  const mark = listAt(entry, ['movedFrom']).find(isCopyMark);
  return mark !== undefined && mark !== copyMarkOf(written ?? null);
}

/** The names that a server had in a client before it was moved out. */
export function oldNames(client: Client, entry: JsonObject): string[] {
  const start = originOf(client, '');
  return listAt(entry, ['movedFrom']).flatMap((origin) => (origin.startsWith(start) ? origin.slice(start.length) : []));
}

/** The server under each name that this client's rules may use: its old names, or else its name in the gateway. */
export function asSeenBy(client: Client, server: GatewayServer, gateway: GatewayNaming): MovedServer[] {
  const { id, project } = server;
  const names = oldNames(client, server.entry);
  const isFromClient = names.length > 0;
  // A moved server has its alias only for the clients that it came from, so here a rule under that name would miss it.
  const entry = isFromClient || !server.entry.movedFrom ? server.entry : { ...server.entry, alias: undefined };
  const seenAs = isFromClient ? names : [String(server.entry.alias ?? id)];
  return seenAs.map((name) => ({ name, id, entry, project, isFromClient, gateway }));
}
