import { delimiter, isAbsolute, relative, sep } from 'node:path';
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import { isOwnAddress } from '../../config/file/own-entry.js';
import { configCandidates, platformFolders } from '../../config/locations.js';
import { isWithin, repositoryOf } from '../../config/project-folders.js';
import { valueAt } from '../../config/value-at.js';
import { parseDuration } from '../command.js';
import type { EntryNeeds, Launch } from './client.js';
import type { ConnectContext } from './connect-context.js';
import { gatewayServers } from './gateway-servers.js';
import { ENTRY_NAME, gatewayOptions, ownEntries, wordsOf } from './own-entries.js';
import { isSameValue } from './plan/changes.js';
import { variablesOf } from './server-variables.js';

const USER_OPTIONS = ['profile', 'tools', 'port', 'idle-exit', 'project'];
/** The default of `toolbay stdio --wait`. */
const USUAL_WAIT_MS = 20_000;
/** Lets the gateway's own timeout, which names the server, come before the client's. */
const MARGIN_MS = 5000;

export interface EntryRequest {
  /** The words that run `toolbay`. */
  program: string[];
  /** The data folder, unless the config names it. */
  data?: string;
  /** The entry that the client had, which may be gone from the plan. */
  previous?: JsonObject;
  /** How long the servers that have just been moved may take to start. */
  startupMs?: number;
}

/** A desktop app's own PATH lacks `npx` and the like, which the gateway's servers need. */
function searchPath(): string {
  const folders = (process.env.PATH ?? '').split(delimiter);
  // npm and npx put folders of their own first, and end those with this one.
  return folders.slice(folders.findLastIndex((folder) => folder.endsWith('node-gyp-bin')) + 1).join(delimiter);
}

/** What the user chose for this client, as options of `toolbay stdio` or in the gateway's address. */
export function chosenOptions(entry: JsonObject, { own }: Pick<ConnectContext, 'own'>): Map<string, string> {
  const options = gatewayOptions(entry);
  const words = [options?.get('--url'), entry.url, entry.httpUrl, entry.serverUrl, ...wordsOf(entry)];
  const address = words.find((word) => isOwnAddress(word, own));
  const query = typeof address === 'string' ? new URL(address).searchParams : undefined;
  return new Map(
    USER_OPTIONS.flatMap((name) => {
      const value = options?.get(`--${name}`) ?? query?.get(name);
      return value ? [[`--${name}`, value]] : [];
    }),
  );
}

/** The path relative to `${workspaceFolder}`, for a file that a team commits. */
function portablePath(path: string, project: string): string {
  const repository = repositoryOf(project);
  if (repository !== undefined && !isWithin(path, repository)) {
    throw new Error(
      `The entry would name ${path} in a file that a team commits. Leave out --config and --data, and run this where there is no toolbay.json.`,
    );
  }
  return `\${workspaceFolder}/${relative(project, path).replaceAll(sep, '/')}`;
}

function personalLaunch(
  { client, own }: ConnectContext,
  { program, data }: EntryRequest,
  existing: JsonObject,
): Launch {
  const [command = '', ...args] = program;
  const written = existing.env ?? existing.environment;
  const env = { ...(client.isDesktop && { PATH: searchPath() }), ...(isJsonObject(written) && written) };
  // The first release gave every client a PATH, which hides a terminal's own.
  if (!client.isDesktop && !gatewayOptions(existing)?.has('--client') && /main\.js$/.test(wordsOf(existing)[1] ?? '')) {
    delete env.PATH;
  }
  const naming = ['--config', own.file, ...(data === undefined ? [] : ['--data', data])];
  return { command, args: [...args, 'stdio', '--client', client.names[0], ...naming], env };
}

function portableLaunch({ client, own }: ConnectContext, { data }: EntryRequest, project: string): Launch {
  const args = ['stdio', '--client', client.names[0], '--project', '${workspaceFolder}'];
  if (own.file !== configCandidates()[1]) args.push('--config', portablePath(own.file, project));
  if (data !== undefined && data !== platformFolders().data) args.push('--data', portablePath(data, project));
  return { command: 'toolbay', args, env: {} };
}

async function needsOf(context: ConnectContext, request: EntryRequest, existing: JsonObject): Promise<EntryNeeds> {
  const { client, plan, own, settings } = context;
  const root = plan.editedFiles.includes(own.file) ? plan.root(own.file) : await settings.root(own.file);
  const entries = gatewayServers(own.file, root).map(({ entry }) => entry);
  const longest = Math.max(0, ...entries.map(({ timeoutMs }) => Number(timeoutMs) || 0));
  const limitMs = await client.callLimitMs?.(settings);
  const withheld = wordsOf(existing).filter((_, index, words) => words[index - 1] === '--withhold');
  const chosenWait = parseDuration(gatewayOptions(existing)?.get('--wait') ?? '');
  return {
    variables: [
      ...new Set([...withheld, ...(client.blockedVariables?.(entries.flatMap(variablesOf), settings) ?? [])]),
    ],
    callMs: longest === limitMs ? longest : longest && longest + MARGIN_MS,
    limitMs,
    waitMs: Math.max(chosenWait ?? USUAL_WAIT_MS, request.startupMs ?? 0),
  };
}

async function putEntry(context: ConnectContext, section: string[], request: EntryRequest): Promise<void> {
  const { client, plan, entryFile: file, own, project, gateway, report } = context;
  const path = [...section, gateway.entryName];
  const ours = ownEntries(plan.root(file), section, own);
  const present = ours.find(([name]) => name === gateway.entryName)?.[1];
  if (!present && valueAt(plan.root(file), path) !== undefined) {
    throw new Error(
      `${file} already has another server called "${gateway.entryName}". Rename it, then run this again.`,
    );
  }

  const previous = request.previous ?? ours[0]?.[1] ?? {};
  const existing = gatewayOptions(previous) ? previous : {};
  const isPortable = project !== undefined && file === context.file;
  const launch = isPortable ? portableLaunch(context, request, project) : personalLaunch(context, request, existing);
  const needs = await needsOf(context, request, existing);
  launch.args.push(...needs.variables.flatMap((name) => ['--withhold', name]));
  if (needs.waitMs !== USUAL_WAIT_MS) launch.args.push('--wait', `${needs.waitMs / 1000}s`);
  launch.args.push(...[...chosenOptions(previous, context)].filter(([name]) => !launch.args.includes(name)).flat());
  const keys = client.entry(launch, needs, existing);

  plan.relyOn(file, path);
  const entry = JSON.parse(JSON.stringify({ ...existing, ...keys }));
  if (present && gatewayOptions(present))
    for (const key of Object.keys(keys)) plan.set(file, [...path, key], keys[key]);
  else plan.set(file, path, entry);
  if (!isSameValue(present, entry))
    report.push(
      ours.length > 0 || request.previous ? `Updated "${gateway.entryName}" in ${file}.` : `Added Toolbay to ${file}.`,
    );
  for (const [name] of ours.filter(([name]) => name !== gateway.entryName)) {
    plan.set(file, [...section, name], undefined);
    report.push(`Removed "${name}", a second entry for this gateway.`);
  }
}

/** Removes or updates the gateway's entries in a team's file, which would replace or duplicate the user's. */
function reconcileProjectEntries({ client, plan, file, own, gateway, report }: ConnectContext): void {
  const section = client.section(file, plan.root(file));
  for (const [name, entry] of ownEntries(plan.root(file), section, own)) {
    const key = Array.isArray(entry.command) ? 'command' : 'args';
    if (name !== gateway.entryName || !gatewayOptions(entry) || wordsOf(entry).some(isAbsolute)) {
      plan.set(file, [...section, name], undefined);
      report.push(`Removed "${name}" from ${file}: your own settings have the gateway's entry.`);
    } else if (!gatewayOptions(entry)?.has('--client')) {
      plan.set(file, [...section, name, key], [entry[key], '--client', client.names[0]].flat());
      report.push(`Updated "${name}" in ${file}, so that it keeps ${client.title}'s rules.`);
    }
  }
}

/** The name that the gateway's entry has or will have, and what it holds now. */
export function findGatewayEntry(
  context: Pick<ConnectContext, 'client' | 'plan' | 'entryFile' | 'own'>,
): [name: string, entry?: JsonObject] {
  const { client, plan, entryFile, own } = context;
  return ownEntries(plan.root(entryFile), client.section(entryFile, plan.root(entryFile)), own)[0] ?? [ENTRY_NAME];
}

/** Leaves each of the client's windows exactly one entry for the gateway. */
export async function putGatewayEntry(context: ConnectContext, request: EntryRequest): Promise<void> {
  const { client, plan, entryFile, file, own } = context;
  await putEntry(context, client.section(entryFile, plan.root(entryFile)), request);
  for (const { section } of client.projectSections?.(plan.root(entryFile)) ?? []) {
    if (ownEntries(plan.root(entryFile), section, own).length === 0) continue;
    await putEntry(context, section, { ...request, previous: undefined });
  }
  if (file !== entryFile) reconcileProjectEntries(context);
}
