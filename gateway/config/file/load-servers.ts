// Each server of a file, by itself: whatever is wrong with one entry stops that server and no other.
import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import { type ClientWindow, wasMovedFrom } from '../client-window.js';
import { type Finding, formatFinding, mustBe, Reporter } from '../findings.js';
import { emptyFolderOf, platformFolders } from '../locations.js';
import { isWithin, projectSeenFrom } from '../project-folders.js';
import { UNSET_URL } from '../server-shape.js';
import type { ServerConfig } from '../types.js';
import { ownValue } from '../value-at.js';
import { Expander } from './expander.js';
import { type GatewayIdentity, pointsAtGateway } from './own-entry.js';
import { PRODUCTS, type Product } from './products/index.js';
import type { Resolver } from './resolver.js';
import { type EntryContext, expandEntry, finishEntry, stubServer } from './server-entry.js';
import { type EntrySource, translateServer } from './server-spellings.js';
import { type SwitchSource, withSwitches } from './switches.js';
import type { WrittenServer } from './written-servers.js';

type Servers = Record<string, ServerConfig>;

export interface ServersContext extends EntryContext, EntrySource, SwitchSource {
  own: GatewayIdentity;
  local: boolean;
  /** The servers as they were before this reload. */
  previous?: Servers;
}

export interface LoadedServers {
  servers: Servers;
  faults: Finding[];
  /** The ids of the servers that have a fault. */
  faulty: string[];
  notes: string[];
  /** The same servers, with a window's folder and variables in those that each client has to itself. */
  serversFor(window: ClientWindow): Promise<Servers>;
}

interface LoadedServer {
  /** None when the entry is left out. */
  server?: ServerConfig;
  faults: Finding[];
  note?: string;
}

/** Whether the entry's `.` means a client's project. With no client, it must not become the folder of the config. */
function lacksFolder(entry: JsonObject, { local, own }: ServersContext): boolean {
  const isClients = entry.session === 'client' && entry.command !== undefined && entry.project === undefined;
  return local && isClients && (entry.movedFrom !== undefined || dirname(own.file) === platformFolders().config);
}

/**
 * Whether the window has no project open, and so runs in the home folder or above it. Only servers that were moved out
 * of that client may have such a folder as their `.`, since they had it before.
 */
function lacksProject(entry: JsonObject, { client, project }: ClientWindow): boolean {
  const holdsHome = isWithin(homedir(), project);
  return holdsHome && client !== undefined && entry.project === undefined && !wasMovedFrom(client, entry.movedFrom);
}

/** A server's paths start at its project. One that a client has to itself gets that client's folder and variables. */
function resolverFor(entry: JsonObject, context: ServersContext, window: ClientWindow | undefined): Resolver {
  const { project } = entry;
  const ofConfig = context.resolver;
  const own = typeof project === 'string' ? ofConfig.path(new Expander(ofConfig).text(project)) : undefined;
  if (window && lacksProject(entry, window))
    return ofConfig.inWorkspace(emptyFolderOf(context.own.data), undefined, window.env);
  if (window) {
    const workspace = own === undefined ? window.project : (projectSeenFrom(window, own) ?? own);
    return ofConfig.inWorkspace(workspace, window.folder, window.env);
  }
  if (lacksFolder(entry, context)) return ofConfig.inWorkspace(emptyFolderOf(context.own.data));
  return own === undefined ? ofConfig : ofConfig.inWorkspace(own);
}

/** Every user sees this, so it leaves out the file's path. */
const problemOf = (findings: readonly Finding[]): string => findings.map(formatFinding).join('\n');

async function loadServer(
  id: string,
  { value, path, faults: known }: WrittenServer,
  context: ServersContext,
  window?: ClientWindow,
): Promise<LoadedServer> {
  const { product, own, cwd, local } = context;
  const at = new Reporter([...known], path);
  if (!isJsonObject(value)) at.fail(mustBe('an object with a "url" or a "command"', value));
  const reason = isJsonObject(value) && product.whyLeftOut?.(value);
  if (reason) return { faults: [], note: `Left out the server "${id}", which ${reason}.` };

  const translated = translateServer(isJsonObject(value) ? value : { url: UNSET_URL }, at, context);
  const entry = withSwitches(translated.entry, id, context);
  const resolver = resolverFor(entry, context, window);
  const unsetInEnv = ownValue<Product>(PRODUCTS, window?.client ?? '')?.unsetInEnv;
  const expanded = await expandEntry({ ...translated, entry }, { ...context, resolver, unsetInEnv });
  if (pointsAtGateway(expanded.entry, own)) {
    return { faults: [], note: `Left out the server "${id}", which points at this gateway itself.` };
  }
  if (path[0] === 'projects' && expanded.entry.command !== undefined) expanded.entry.cwd ??= cwd;
  const finished = finishEntry(expanded, local);

  // A placeholder that has no value would be reported again, as a wrong value.
  const unfilled = new Set(expanded.blockers.map((blocker) => JSON.stringify(blocker.path)));
  const wrong = at.findings.filter((finding) => !unfilled.has(JSON.stringify(finding.path)));
  const server = finished && wrong.length === 0 ? finished : stubServer(expanded, context.previous?.[id]);
  const blockers = (server.disabled ? [] : expanded.blockers).map((blocker) => ({
    ...blocker,
    cause: `${blocker.cause}, or add "disabled": true to this server.`,
  }));
  const all = [...wrong, ...blockers];
  if (all.length === 0) {
    const hasNoTools = server.includeTools?.length === 0 && !server.disabled;
    return { server, faults: [], note: hasNoTools ? `This file switches off every tool of "${id}".` : undefined };
  }

  // Each client brings its own variables and its own folder's `envFile`, but not the project that they are for.
  const fromClient = blockers.filter(({ variable, path, cause }) => {
    const isInFolder = path.at(-1) === 'envFile' && cause.includes(emptyFolderOf(own.data));
    return local && server.session === 'client' && (variable ? path.at(-1) !== 'project' : isInFolder);
  });
  const names = [...new Set(fromClient.map(({ variable }) => variable ?? 'its envFile'))].join(', ');
  return {
    server: { ...server, problem: problemOf(all) },
    faults: all.filter((finding) => !fromClient.includes(finding)),
    note: names ? `The server "${id}" needs ${names} from each client that uses it.` : undefined,
  };
}

/** The normal form of each server that a file has, as the gateway itself sees it. */
export async function loadServers(
  written: ReadonlyMap<string, WrittenServer>,
  context: ServersContext,
): Promise<LoadedServers> {
  const servers: Servers = {};
  async function serversFor(window: ClientWindow): Promise<Servers> {
    const forWindow = { ...servers };
    for (const [id, entry] of written) {
      const general = ownValue(servers, id);
      if (general?.session !== 'client') continue;
      const inWindow = await loadServer(id, entry, context, window);
      const server = inWindow.server ?? { ...general, problem: 'In this window it points at the gateway itself.' };
      // A window's variables cannot move a server to another project.
      const { session, project, alias } = general;
      forWindow[id] = { ...server, session, ...(project && { project }), ...(alias && { alias }) };
    }
    return forWindow;
  }

  const loaded: LoadedServers = { servers, faults: [], faulty: [], notes: [], serversFor };
  for (const [id, entry] of written) {
    const { server, faults, note } = await loadServer(id, entry, context);
    if (server) servers[id] = server;
    if (faults.length > 0) loaded.faulty.push(id);
    for (const fault of faults) loaded.faults.push(fault);
    if (note) loaded.notes.push(note);
  }
  return loaded;
}
