import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isJsonObject, type JsonObject } from '../../../../core/json.js';
import { loadConfig } from '../../../config/file/load-config.js';
import { PRODUCTS } from '../../../config/file/products/index.js';
import { workspaceOf } from '../../../config/file/resolver.js';
import { isStub } from '../../../config/file/server-entry.js';
import { ownSpelling } from '../../../config/file/server-spellings.js';
import { realFolder } from '../../../config/project-folders.js';
import type { ServerConfig } from '../../../config/types.js';
import { objectAt, objectsAt, ownValue, valueAt } from '../../../config/value-at.js';
import type { ConnectContext } from '../connect-context.js';
import { originOf } from '../gateway-servers.js';
import { ownEntries } from '../own-entries.js';

/** A server in the client's file. */
export interface Candidate {
  name: string;
  path: string[];
  written: JsonObject;
  /** What it would be in the gateway's config. */
  entry: JsonObject;
  /** The client's keys that have no place there. */
  ignoredKeys: string[];
  /** The entry with its variables filled in. */
  loaded?: ServerConfig;
  project?: string;
  /** Why it stays in the client. */
  reason?: string;
  isFaulty?: boolean;
}

/** Settings that only the client can act on. A server that lost one would break, or lose its confinement. */
const CLIENT_ONLY_KEYS = ['oauth', 'auth', 'headersHelper', 'sandboxEnabled', 'sandbox'];
const WORKSPACE = /\$\{(workspaceFolder|workspaceRoot|cwd\})/;
const RELATIVE_FILE = /(?<!\$)\$\{file:([\w.][\w./ -]*)\}/g;
/** The VS Code extension's server. It writes the entry again with each version. */
const VIEWER = 'toolbay-viewer';

/** Where the file has servers, each place with its project. */
export function sectionsOf({ client, plan, file, project }: ConnectContext): { project?: string; section: string[] }[] {
  const root = plan.root(file);
  const ofProjects = (client.projectSections?.(root) ?? []).map((found) => ({
    ...found,
    project: realFolder(found.project),
  }));
  return [{ project, section: client.section(file, root) }, ...ofProjects];
}

/** Makes the entry's file paths absolute: they were relative to the client's config, not to the gateway's. */
function withAbsoluteFiles(entry: JsonObject, workspace: string): JsonObject {
  const inWorkspace = (path: string): string => JSON.stringify(resolve(workspace, path)).slice(1, -1);
  const moved = JSON.parse(JSON.stringify(entry).replace(RELATIVE_FILE, (_, path) => `\${file:${inWorkspace(path)}}`));
  if (typeof moved.envFile === 'string' && !/^[$~]/.test(moved.envFile))
    moved.envFile = resolve(workspace, moved.envFile);
  return moved;
}

function whyItStays({ client }: ConnectContext, { name, written, project }: Candidate): string | undefined {
  if (name === VIEWER) return "Toolbay's extension keeps it up to date, and has its switches";
  const isSet = (value: unknown): boolean =>
    Boolean(value) && !(isJsonObject(value) && Object.keys(value).length === 0);
  const key = [...CLIENT_ONLY_KEYS, ...(client.clientOnlyKeys ?? [])].find((only) => isSet(written[only]));
  if (key) return `Toolbay cannot apply its "${key}"`;
  const text = JSON.stringify(written);
  const prompt = /\$\{(input|command|config):[^}]*\}/.exec(text)?.[0];
  if (prompt) return `only the client can fill in ${prompt}`;
  if (project === undefined && client.isDesktop && WORKSPACE.test(text)) return 'it depends on which project is open';
  return project !== undefined && !existsSync(project) ? `its project ${project} is gone` : undefined;
}

/** A server as the gateway will read it for a window in its project, or else here, with this command's environment. */
async function loadEntry({ client, own }: ConnectContext, candidate: Candidate): Promise<ServerConfig | undefined> {
  const { name: id, entry, project } = candidate;
  const folder = project ?? process.cwd();
  const moved = { ...entry, project, session: 'client', movedFrom: [originOf(client, id)] };
  const content = Buffer.from(JSON.stringify({ mcpServers: { [id]: moved } }));
  const env = process.env as Record<string, string>;
  const window = { client: client.names[0], folder, project: folder, env, withheld: [], waitMs: 0, startedAt: 0 };
  const servers = (await (await loadConfig(own.file, { content })).serversFor?.(window)) ?? {};
  return ownValue(servers, id);
}

async function readCandidate(context: ConnectContext, path: string[], project?: string): Promise<Candidate> {
  const { client, plan, file, settings } = context;
  const name = path.at(-1) as string;
  const { ignoredKeys, faults, ...translated } = ownSpelling(PRODUCTS[client.names[0]], file, plan.root(file), path);
  const entry = withAbsoluteFiles(translated.entry, project ?? workspaceOf(file));
  entry.timeoutMs ??= await client.callLimitMs?.(settings);
  const candidate = { name, path, written: objectAt(plan.root(file), path), entry, ignoredKeys, project };
  const reason = whyItStays(context, candidate);
  if (reason) return { ...candidate, reason };
  if (faults.length > 0)
    return { ...candidate, reason: faults.join(' ').replace(/\.$/, ''), isFaulty: /Did you mean/.test(faults.join()) };
  if (entry.command === undefined && entry.url === undefined)
    return { ...candidate, reason: 'it has no command or address of its own' };

  const server = await loadEntry(context, candidate);
  if (server?.problem?.includes('names a transport'))
    return { ...candidate, reason: 'Toolbay does not speak its transport' };
  if (!server || isStub(server)) {
    const fault = server?.problem?.replace(/\.$/, '') ?? 'its name is not one that Toolbay takes';
    return { ...candidate, reason: fault, isFaulty: true };
  }
  return { ...candidate, loaded: server };
}

/** Every server of the file but the gateway, with a `reason` on those that cannot move whatever the rules say. */
export async function findCandidates(context: ConnectContext): Promise<Candidate[]> {
  const { plan, file, own } = context;
  const candidates: Candidate[] = [];
  for (const { section, project } of sectionsOf(context)) {
    const ours = ownEntries(plan.root(file), section, own).map(([name]) => name);
    for (const [name] of objectsAt(plan.root(file), ...section)) {
      if (!ours.includes(name)) candidates.push(await readCandidate(context, [...section, name], project));
    }
  }
  return candidates;
}

/**
 * The file with a server of the same name that would stay in the client. Of two such servers a window has only one,
 * and it would have both if one of them moved.
 */
export async function findSameNameInClient(
  context: ConnectContext,
  { name, project }: Candidate,
  leaving: readonly Candidate[],
): Promise<string | undefined> {
  const { client, settings, plan, file } = context;
  if (project === undefined) return undefined;
  for (const other of [client.userFile(settings), ...client.projectFiles.map((path) => join(project, path))]) {
    const root = other === file ? plan.root(file) : await settings.servers(other);
    const here = (client.projectSections?.(root) ?? []).filter((found) => realFolder(found.project) === project);
    for (const section of [client.section(other, root), ...here.map((found) => found.section)]) {
      const path = [...section, name];
      const isLeaving = other === file && leaving.some((candidate) => candidate.path.join('\0') === path.join('\0'));
      const entry = valueAt(root, path);
      if (entry !== undefined && valueAt(entry, ['enabled']) !== false && !isLeaving) return other;
    }
  }
  return undefined;
}
