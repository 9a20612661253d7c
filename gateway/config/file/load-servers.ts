// Each server of a file, by itself: whatever is wrong with one entry stops that server and no other.
import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import { type ClientWindow, wasMovedFrom } from '../client-window.js';
import { emptyFolderOf, platformFolders } from '../locations.js';
import { type Finding, formatFinding, mustBe, Place } from '../place.js';
import { isWithin, projectSeenFrom } from '../project-folders.js';
import { UNSET_URL } from '../server-shape.js';
import type { ServerConfig } from '../types.js';
import { Expansion } from './expansion.js';
import { type OwnIdentity, pointsAtGateway } from './own-entry.js';
import { PRODUCTS } from './products/index.js';
import { type EntryContext, expandEntry, finishEntry, stoppedServer } from './server-entry.js';
import { type EntrySource, respellServer } from './server-spellings.js';
import type { Surroundings } from './surroundings.js';
import { withSwitches } from './switches.js';
import type { WrittenServer } from './written-servers.js';

type Servers = Record<string, ServerConfig>;

export interface ServersContext extends EntryContext, EntrySource {
  own: OwnIdentity;
  /** The working folder, whose project in a Claude Code file is read. */
  cwd: string;
  local: boolean;
  /** Servers that the product has switched off in another file, in lower case. */
  disabledElsewhere: readonly string[];
  /** The servers as they were before this reload. */
  previous?: Servers;
}

export interface LoadedServers {
  servers: Servers;
  faults: Finding[];
  /** The servers that those are about. */
  faulty: string[];
  notes: string[];
}

interface LoadedServer {
  /** None when the entry is left out. */
  server?: ServerConfig;
  faults: Finding[];
  note?: string;
}

/** Whether `.` would be the folder of the gateway's own config, where it was written to mean a client's project. */
function lacksFolder(entry: JsonObject, { local, own }: ServersContext): boolean {
  const isClients = entry.session === 'client' && entry.command !== undefined && entry.project === undefined;
  return local && isClients && (entry.movedFrom !== undefined || dirname(own.file) === platformFolders().config);
}

/** An app with no project open starts in the home folder or above it. Only its own servers had that as their `.` before. */
function lacksProject(entry: JsonObject, { client, project }: ClientWindow): boolean {
  const holdsHome = isWithin(homedir(), project);
  return holdsHome && client !== undefined && entry.project === undefined && !wasMovedFrom(client, entry.movedFrom);
}

/** A server's paths start at its project, and one that a client has to itself gets that client's folder and variables. */
function surroundingsOf(entry: JsonObject, context: ServersContext, window: ClientWindow | undefined): Surroundings {
  const { project } = entry;
  const ofConfig = context.surroundings;
  const own =
    typeof project === 'string' ? ofConfig.path(new Expansion(ofConfig).text(project, new Place())) : undefined;
  if (window && lacksProject(entry, window))
    return ofConfig.movedTo(emptyFolderOf(context.own.data), undefined, window.env);
  if (window) {
    const workspace = own === undefined ? window.project : (projectSeenFrom(window, own) ?? own);
    return ofConfig.movedTo(workspace, window.folder, window.env);
  }
  if (lacksFolder(entry, context)) return ofConfig.movedTo(emptyFolderOf(context.own.data));
  return own === undefined ? ofConfig : ofConfig.movedTo(own);
}

/** Every user sees this, so it leaves out the file's path. */
const problemOf = (findings: readonly Finding[]): string => findings.map(formatFinding).join('\n');

async function loadServer(
  id: string,
  { value, path, faults: known }: WrittenServer,
  context: ServersContext,
  window?: ClientWindow,
): Promise<LoadedServer> {
  const { product, root, own, cwd, local } = context;
  const at = new Place([...known], path);
  if (!isJsonObject(value)) at.fail(mustBe('an object with a "url" or a "command"', value));
  const reason = isJsonObject(value) && product.whyLeftOut?.(value);
  if (reason) return { faults: [], note: `Left out the server "${id}", which ${reason}.` };

  const respelt = respellServer(isJsonObject(value) ? value : { url: UNSET_URL }, at, context);
  const entry = withSwitches(respelt.entry, product, root, id, cwd);
  if (context.disabledElsewhere.includes(id.trim().toLowerCase())) entry.disabled = true;
  const surroundings = surroundingsOf(entry, context, window);
  const unsetInEnv = Object.values(PRODUCTS).find(({ name }) => name === window?.client)?.unsetInEnv;
  const expanded = await expandEntry(entry, respelt.place, { ...context, surroundings, unsetInEnv });
  if (pointsAtGateway(expanded.entry, own)) {
    return { faults: [], note: `Left out the server "${id}", which points at this gateway itself.` };
  }
  if (path[0] === 'projects' && expanded.entry.command !== undefined) expanded.entry.cwd ??= cwd;
  const finished = finishEntry(expanded, surroundings, local);

  // A placeholder that has no value would be reported again, as a wrong value.
  const gaps = new Set(expanded.obstacles.map((obstacle) => JSON.stringify(obstacle.path)));
  const wrong = at.findings.filter((finding) => !gaps.has(JSON.stringify(finding.path)));
  const server =
    finished && wrong.length === 0 ? finished : stoppedServer(expanded, surroundings, context.previous?.[id]);
  const obstacles = (server.disabled ? [] : expanded.obstacles).map((obstacle) => ({
    ...obstacle,
    cause: `${obstacle.cause}, or add "disabled": true to this server.`,
  }));
  const all = [...wrong, ...obstacles];
  if (all.length === 0) {
    const hasNoTools = server.includeTools?.length === 0 && !server.disabled;
    return { server, faults: [], note: hasNoTools ? `This file switches off every tool of "${id}".` : undefined };
  }

  // Each client brings its own variables and its own folder's `envFile`, but not the project that they are for.
  const fromClient = obstacles.filter(({ variable, path, cause }) => {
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
  const loaded: LoadedServers = { servers: {}, faults: [], faulty: [], notes: [] };
  for (const [id, entry] of written) {
    const { server, faults, note } = await loadServer(id, entry, context);
    if (server) loaded.servers[id] = server;
    if (faults.length > 0) loaded.faulty.push(id);
    for (const fault of faults) loaded.faults.push(fault);
    if (note) loaded.notes.push(note);
  }
  return loaded;
}

/** The same servers, with a window's folder and variables in those that each client has to itself. */
export async function loadServersFor(
  window: ClientWindow,
  servers: Servers,
  written: ReadonlyMap<string, WrittenServer>,
  context: ServersContext,
): Promise<Servers> {
  const forWindow = { ...servers };
  for (const [id, entry] of written) {
    const general = Object.hasOwn(servers, id) ? servers[id] : undefined;
    if (general?.session !== 'client') continue;
    const { server = { ...general, problem: 'In this window it points at the gateway itself.' } } = await loadServer(
      id,
      entry,
      context,
      window,
    );
    // A window's variables cannot move a server to another project.
    const { session, project, alias } = general;
    forWindow[id] = { ...server, session, ...(project && { project }), ...(alias && { alias }) };
  }
  return forWindow;
}
