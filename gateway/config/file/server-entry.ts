// One server of a config file, from what was written to its normal form.
import { asText, isJsonObject, type JsonObject } from '../../../core/json.js';
import { parse, parseValidKeys } from '../parse-shape.js';
import { type Finding, Place } from '../place.js';
import { anyServer, COMMAND_ONLY_KEYS, REMOTE_ONLY_KEYS, readServer, SERVER_KEYS, UNSET_URL } from '../server-shape.js';
import type { ServerConfig } from '../types.js';
import { valueAt } from '../value-at.js';
import { listOf, preprocess, text } from '../value-shapes.js';
import type { ConfigDocument } from './document.js';
import { Expansion } from './expansion.js';
import type { ForeignKeys } from './foreign-keys.js';
import type { WhenUnset } from './products/product.js';
import { findSecrets, isSecretName, looksGenerated } from './secrets.js';
import type { Surroundings } from './surroundings.js';

export interface EntryContext {
  document: ConfigDocument;
  surroundings: Surroundings;
  foreign: ForeignKeys;
  /** For a window whose client starts a command though a variable is unset. */
  unsetInEnv?: WhenUnset;
}

/** A server in our own keys with its placeholders filled in, not yet checked. */
export interface ExpandedEntry {
  entry: JsonObject;
  place: Place;
  /** Why it cannot start. These stop this server only. */
  obstacles: Finding[];
  secrets: Set<string>;
}

const PLAIN_KEYS = SERVER_KEYS.filter((key) => !['url', 'headers', 'command', 'args', 'env'].includes(key));
const UNSET_COMMAND = 'unset';
const OTHER_TRANSPORT = /^(wss?|websocket|unix|pipe|sdk)(:|$)/i;

/** Codex's `env_vars`: each is a name, or an object with one. */
const variableNames = listOf(preprocess((item) => (isJsonObject(item) ? item.name : item), text));

/** Cursor takes a whole command line as `command`. A path may hold spaces, so only a bare or quoted name splits. */
function splitCommandLine(command: string): string[] {
  if (!/^([\w.-]+\s|["'])/.test(command)) return [command];
  const words = command.match(/(?:\$\{[^}]*\}|"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
}

async function readEnvFile(written: unknown, place: Place, expansion: Expansion, context: EntryContext) {
  const before = expansion.unset.length;
  const path = written === undefined ? undefined : parse(text, expansion.deep(written, place), place);
  if (path === undefined || expansion.unset.length > before) return {};
  try {
    return await context.surroundings.readEnvFile(path);
  } catch (error) {
    const cause = `names ${context.surroundings.path(path)}, which ${(error as Error).message}.\nCorrect the path`;
    expansion.unset.push({ path: place.path, cause });
    return {};
  }
}

/** A header whose variables came out empty would keep the user from being asked to sign in. */
function withoutEmptyHeaders(headers: unknown, written: unknown): unknown {
  if (!isJsonObject(headers)) return headers;
  const isEmpty = ([name, value]: [string, unknown]): boolean =>
    typeof value === 'string' &&
    /^\s*((Bearer|Basic|Token)\s*)?$/i.test(value) &&
    (value !== valueAt(written, [name]) || name.toLowerCase() === 'authorization');
  const kept = Object.entries(headers).filter((header) => !isEmpty(header));
  return kept.length === 0 && Object.keys(headers).length > 0 ? undefined : Object.fromEntries(kept);
}

/** Fills in the placeholders of an entry that is in our own spelling. */
export async function expandEntry(respelt: JsonObject, place: Place, context: EntryContext): Promise<ExpandedEntry> {
  const { envFile, env_vars: passed, ...entry } = respelt;
  const expansion = new Expansion(context.surroundings);

  // Ports and switches are often written without quotes.
  const word = (value: unknown, spot: Place, sensitive = false): unknown => {
    if (typeof value === 'string') return expansion.text(value, spot, sensitive);
    if (typeof value === 'number') return context.document.numberText?.(spot.path) ?? String(value);
    return typeof value === 'boolean' || typeof value === 'bigint' ? String(value) : value;
  };
  const words = (key: 'env' | 'headers'): unknown => {
    const given = entry[key];
    if (!isJsonObject(given)) return given;
    const kept = Object.entries(given).filter(([, value]) => value !== null);
    return Object.fromEntries(kept.map(([name, value]) => [name, word(value, place.at(key).at(name), true)]));
  };
  const addToEnv = (more: JsonObject): void => {
    const given = entry.env ?? {};
    if (Object.keys(more).length > 0 && isJsonObject(given)) entry.env = { ...more, ...given };
  };

  const fromFile = await readEnvFile(envFile, place.at('envFile'), expansion, context);
  expansion.own = fromFile;
  const unsetInEnv = entry.command === undefined ? undefined : context.unsetInEnv;
  expansion.whenUnset = unsetInEnv;
  entry.env = words('env');
  const hadEnv = entry.env !== undefined;
  addToEnv(fromFile);
  for (const [name, value] of Object.entries(fromFile)) {
    if (value.length >= 8 || isSecretName(name) || looksGenerated(value)) expansion.secrets.add(value);
  }
  for (const name of parse(variableNames, passed ?? [], place.at('env_vars')) ?? []) {
    if (expansion.lookUp(name) !== undefined) addToEnv({ [name]: word(`\${${name}}`, place.at('env_vars'), true) });
  }
  if (isJsonObject(entry.env)) {
    expansion.own = Object.fromEntries(Object.entries(entry.env).map(([name, value]) => [name, asText(value)]));
  }

  expansion.whenUnset = unsetInEnv && 'kept';
  if (Array.isArray(entry.args)) entry.args = entry.args.map((arg, index) => word(arg, place.at('args').at(index)));
  expansion.whenUnset = undefined;
  entry.headers = withoutEmptyHeaders(words('headers'), entry.headers);
  // Editors' forms leave the other kind's fields behind, empty.
  for (const key of [entry.url ? 'command' : 'url', 'cwd', 'title']) if (entry[key] === '') entry[key] = undefined;
  if (typeof entry.command === 'string') {
    const [command, ...args] = splitCommandLine(entry.command.trim()).map((part) => word(part, place.at('command')));
    entry.command = command;
    entry.args ??= args.length > 0 ? [] : undefined;
    if (Array.isArray(entry.args)) entry.args = [...args, ...entry.args];
  }
  if (typeof entry.url === 'string') {
    // A key may go by any name in a query.
    const [address, ...query] = entry.url.split(/(?=\?)(?<!\$\{[^}]{0,500})/);
    entry.url = `${word(address, place.at('url'))}${word(query.join(''), place.at('url'), true)}`;
  }
  for (const key of PLAIN_KEYS) entry[key] = expansion.deep(entry[key], place.at(key));
  // An optional variable may have left a setting empty.
  if (isJsonObject(entry.oauth)) {
    entry.oauth = Object.fromEntries(Object.entries(entry.oauth).filter(([, value]) => value !== ''));
  }

  if (entry.url !== undefined && entry.command !== undefined && entry.type !== undefined) {
    const unused = entry.type === 'stdio' ? 'url' : 'command';
    context.foreign.passOver(unused);
    entry[unused] = undefined;
  }
  for (const key of entry.url === undefined ? REMOTE_ONLY_KEYS : COMMAND_ONLY_KEYS) {
    if (entry[key] !== undefined && (key !== 'env' || hadEnv)) context.foreign.passOver(key);
    entry[key] = undefined;
  }

  const obstacles = expansion.unset;
  const other = ['type', 'url'].find((key) => typeof entry[key] === 'string' && OTHER_TRANSPORT.test(entry[key]));
  if (other) {
    const cause = 'names a transport that Toolbay does not speak.\nUse stdio, Streamable HTTP or SSE';
    obstacles.push({ path: place.at(other).path, cause });
    entry.type = undefined;
  }
  return { entry, place, obstacles, secrets: expansion.secrets };
}

/** Checks an entry, and makes its paths absolute. */
export function finishEntry(
  expanded: ExpandedEntry,
  surroundings: Surroundings,
  local: boolean,
): ServerConfig | undefined {
  const { entry, place, obstacles, secrets } = expanded;
  // An address with a gap in it cannot be checked, and is never used.
  const gapped = obstacles.length > 0 && typeof entry.url === 'string' ? entry.url : undefined;
  const server = readServer(gapped === undefined ? entry : { ...entry, url: UNSET_URL }, place, local);
  if (!server) return undefined;
  if (server.project !== undefined) server.project = surroundings.workspace;
  if (server.type === 'stdio') {
    server.cwd = surroundings.path(server.cwd ?? surroundings.startFolder);
    if (/^(\.\.?|~)[\\/]|^[^/\\:]+\//.test(server.command))
      server.command = surroundings.path(server.command, server.cwd);
  } else if (gapped !== undefined) server.url = gapped;
  const found = findSecrets(server, secrets);
  return found.length > 0 ? { ...server, secrets: found } : server;
}

/**
 * Stands for an entry that is wrong, and is never started. It keeps its place: were it to lose its `project` or its
 * `alias`, the server that it replaces there would come back.
 */
export function stoppedServer(
  { entry }: ExpandedEntry,
  surroundings: Surroundings,
  previous: ServerConfig | undefined,
): ServerConfig {
  const read = parseValidKeys(anyServer, entry, new Place());
  const project = read.project === undefined ? previous?.project : surroundings.workspace;
  const kept = {
    title: read.title,
    disabled: read.disabled,
    session: read.session ?? previous?.session,
    project,
    alias: project && (read.alias ?? previous?.alias),
    movedFrom: read.movedFrom,
  };
  return {
    ...(entry.command === undefined ? { type: 'http', url: UNSET_URL } : { type: 'stdio', command: UNSET_COMMAND }),
    ...Object.fromEntries(Object.entries(kept).filter(([, value]) => value !== undefined)),
  };
}

/** Whether an entry is wrong in itself, and does not merely lack a variable or a file. */
export function isStandIn(server: ServerConfig): boolean {
  return server.type === 'stdio' ? server.command === UNSET_COMMAND : server.url === UNSET_URL;
}
