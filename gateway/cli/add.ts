import { basename } from 'node:path';
import type { JsonObject } from '../../core/json.js';
import { loadConfig } from '../config/file/load-config.js';
import { isStub } from '../config/file/server-entry.js';
import { checkServerId } from '../config/server-shape.js';
import type { ServerConfig } from '../config/types.js';
import { ownValue, valueAt } from '../config/value-at.js';
import { notOneOf, parseCommandLine, UsageError } from './command.js';
import { GATEWAY_OPTIONS, GATEWAY_USAGE } from './config-choice.js';
import { describeRunning, type GatewayConfig, openGatewayConfig } from './editing/gateway-config.js';
import { projectFolder, withProjectFolder } from './project-option.js';
import { withAbsoluteScripts } from './script-paths.js';

export const usage = `Usage: toolbay add NAME [options] -- COMMAND [ARGS…]
       toolbay add NAME [options] URL

Adds a server to the gateway's config. In single quotes, '\${VAR}' is kept as a variable, and its value is not stored.

  -e, --env K=V     A variable for the command. Repeat it for more
  -H, --header TEXT A header for the address, as "Name: value". Repeat it for more
  -t, --transport T stdio, http or sse. Default: from the rest
  --url URL         Another way to give the address
  --project [DIR]   Offer it only to clients in this folder. Default DIR: the working folder
  --session KIND    client, user or shared. Default for a command in local mode: client
${GATEWAY_USAGE}`;

export const options = {
  ...GATEWAY_OPTIONS,
  env: { type: 'string', short: 'e', multiple: true },
  header: { type: 'string', short: 'H', multiple: true },
  transport: { type: 'string', short: 't' },
  url: { type: 'string' },
  project: { type: 'string' },
  session: { type: 'string' },
} as const;

type Parsed = ReturnType<typeof parseCommandLine<typeof options>>;

const PUT_DASHES = 'Put -- before a command, and the options of "toolbay add" before that.';
const TAKES_VALUE = /^(--(config|data|env|header|transport|url|session)|-[eHt])$/;
const ADDRESS = /^([a-z][a-z+]*:\/\/|localhost[:/]|[\d.]+:\d)/i;

// No message here quotes a value, for any of them may be a secret.
function readPairs(given: string[] | undefined, form: RegExp, message: string): Record<string, string> | undefined {
  const pairs = given?.map((pair) => {
    const [, name, value = ''] = form.exec(pair) ?? [];
    if (name === undefined) throw new UsageError(message);
    return [name, value];
  });
  return pairs && Object.fromEntries(pairs);
}

function checkChoice(word: string | undefined, what: string, known: readonly string[]): void {
  if (word !== undefined && !known.includes(word)) throw new UsageError(notOneOf(word, what, known));
}

function readEntry(values: Parsed['values'], target: string[]): { entry: JsonObject; report: string[] } {
  const { transport: type, session } = values;
  checkChoice(type, 'a transport', ['stdio', 'http', 'sse']);
  checkChoice(session, 'a kind of session', ['client', 'user', 'shared']);
  const env = readPairs(values.env, /^([^=]+)=(.*)$/s, '--env must be NAME=value.');
  const headers = readPairs(
    values.header,
    /^\s*([^:\s]+)\s*:\s*(\S.*)$/s,
    '--header must be "Name: value", in quotes.',
  );
  const words = values.url === undefined ? target : [values.url, ...target];
  const [first = ''] = words;
  if (first === '') throw new UsageError('Give the address of the server, or -- and its command.');
  if (values.url !== undefined || ADDRESS.test(first) || (type ?? 'stdio') !== 'stdio') {
    if (words.length > 1)
      throw new UsageError('An address takes no further words. Put a value that has spaces in quotes.');
    if (env) throw new UsageError('--env is for a command. An address takes --header.');
    return { entry: { type, url: first, headers, session }, report: [] };
  }
  if (headers) throw new UsageError('--header is for an address. A command takes --env.');
  if (/^\w+=/.test(first)) throw new UsageError('Give each variable its own --env, before the command.');
  const absolute = withAbsoluteScripts(words);
  const [command, ...args] = absolute.words;
  return { entry: { command, args: args.length > 0 ? args : undefined, env, session }, report: absolute.report };
}

/** The name itself, unless only another project has it. The server then gets a longer id, and the name as its alias. */
function chooseId(
  name: string,
  project: string | undefined,
  servers: Record<string, ServerConfig>,
  { draft, sections }: GatewayConfig,
): string {
  const isUsed = (id: string): boolean =>
    Object.hasOwn(servers, id) || sections.some((section) => valueAt(draft.root, [...section, id]) !== undefined);
  const sameId = ownValue(servers, name);
  const isElsewhere = project !== undefined && sameId?.project !== undefined && sameId.project !== project;
  const hasAlias = Object.values(servers).some((server) => server.alias === name && server.project === project);
  if (hasAlias || (isUsed(name) && !isElsewhere)) {
    throw new Error(
      `${draft.file} has a server "${name}" already. Choose another name, or run "toolbay remove" first.`,
    );
  }
  let id = name;
  for (let count = 1; isUsed(id); count++) id = `${name}-${basename(project ?? '')}${count > 1 ? `-${count}` : ''}`;
  return id;
}

function parse(args: string[]): Parsed {
  try {
    return parseCommandLine(withProjectFolder(args, 2, TAKES_VALUE), options, Infinity);
  } catch (error) {
    const isUnknown = error instanceof UsageError && error.message.endsWith('is not an option.');
    throw isUnknown && !args.includes('--') ? new UsageError(`${error.message} ${PUT_DASHES}`) : error;
  }
}

export async function run(args: string[]): Promise<void> {
  const { values, positionals, tokens } = parse(args);
  const [name, ...target] = positionals;
  const isAfterDashes = args.includes('--') && positionals.length === args.length - args.indexOf('--') - 1;
  if (name === undefined || isAfterDashes || ADDRESS.test(name)) throw new UsageError('Name the server first.');
  const badName = checkServerId(name);
  if (badName) throw new UsageError(`The server ${badName}`);
  const { entry, report } = readEntry(values, target);
  // `docker run -e KEY=1` must not lose its options to this command.
  const commandAt = tokens.filter(({ kind }) => kind === 'positional')[1]?.index ?? Infinity;
  if (entry.command !== undefined && tokens.some(({ kind, index }) => kind !== 'positional' && index > commandAt)) {
    throw new UsageError(PUT_DASHES);
  }
  const project = values.project === undefined ? undefined : projectFolder(values.project);

  const opened = openGatewayConfig(values);
  const { draft, product, sections } = opened;
  const { file } = draft;
  if (product.sections)
    throw new Error(`${file} is in ${product.title}'s own format. Name another config with --config.`);
  // A TOML file that is still empty would be refused as such.
  const content = draft.text.trim() === '' ? Buffer.from('# new\n') : draft.bytes;
  const { config } = await loadConfig(file, { content, data: values.data });
  if (entry.command !== undefined && config.local) entry.session ??= 'client';
  if (entry.command !== undefined && entry.session === undefined) {
    throw new UsageError(`${file} has several users. Add --session user for a process each, or --session shared.`);
  }
  const id = chooseId(name, project, config.mcpServers, opened);
  draft.set([...sections[0], id], draft.format({ ...entry, project, alias: id === name ? undefined : name }));

  const { mcpServers } = (await loadConfig(file, { content: draft.bytes, data: values.data })).config;
  const server = ownValue(mcpServers, id);
  if (!server) throw new Error('That server is this gateway itself, so nothing was added.');
  if (isStub(server) || /^wss?:/i.test(String(entry.url))) throw new Error(`${server.problem}\nNothing was added.`);
  draft.save();

  const scope = project === undefined ? '' : `, for ${project} only${id === name ? '' : `, where it is "${name}"`}`;
  report.unshift(`Added "${id}" to ${file}${draft.original ? '' : ', which is new'}${scope}.`);
  if (server.problem) report.push(`It cannot start from here yet: ${server.problem}`);
  console.log([...report, ...(await describeRunning(file, values))].join('\n'));
}
