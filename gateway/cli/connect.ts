import { existsSync } from 'node:fs';
import { dirname, extname, resolve } from 'node:path';
import { escapeUnseen } from '../../core/visible-text.js';
import { loadConfig } from '../config/file/load-config.js';
import { configCandidates, DEFAULT_PORT, findConfigFile, platformFolders } from '../config/locations.js';
import { normaliseOptions } from '../config/normalise.js';
import { repositoryOf } from '../config/project-folders.js';
import { adviceAfter } from './clients/advice.js';
import type { Client } from './clients/client.js';
import { confirmRisks } from './clients/confirm.js';
import { type ConnectContext, clientFiles } from './clients/connect-context.js';
import { chosenOptions, findGatewayEntry, putGatewayEntry } from './clients/gateway-entry.js';
import { CLIENT_NAMES, findClient } from './clients/known-clients.js';
import { chooseLauncher } from './clients/launcher.js';
import { Move } from './clients/move/move-servers.js';
import { backupOf, Journal, type JournalEntry } from './clients/plan/journal.js';
import { Plan } from './clients/plan/plan.js';
import { undo } from './clients/plan/undo.js';
import { Settings } from './clients/rules/settings.js';
import { notOneOf, parseCommandLine, UsageError } from './command.js';
import { GATEWAY_OPTIONS, GATEWAY_USAGE } from './config-choice.js';
import { replaceFile } from './editing/edited-file.js';
import { shellWord } from './shell-word.js';

export const usage = `Usage: toolbay connect CLIENT [options]

Adds the gateway to an MCP client's config. CLIENT is one of
${CLIENT_NAMES.join(', ')}.

  --file FILE       The client's config, such as .mcp.json. Default: the one for all of your projects
  --move            Also move the client's servers into the gateway's config, with their rules
  --undo            Take back what this command did: for that file, or else for all of the client's
  --dry-run         Print what would be done, and change nothing
  --yes             Move without asking, also where the client may hold restrictions that Toolbay cannot read
${GATEWAY_USAGE}`;

export const options = {
  ...GATEWAY_OPTIONS,
  file: { type: 'string' },
  move: { type: 'boolean' },
  undo: { type: 'boolean' },
  'dry-run': { type: 'boolean' },
  yes: { type: 'boolean' },
} as const;

type Values = ReturnType<typeof parseCommandLine<typeof options>>['values'];

const EMPTY_CONFIG = '{\n  "mcpServers": {}\n}\n';

function checkMovable(configFile: string, file: string, local: boolean): void {
  if (configFile === file)
    throw new Error(`${file} is the gateway's config too, so there is nowhere to move its servers.`);
  if (/^\.(toml|ya?ml)$/.test(extname(configFile)))
    throw new Error(`--move writes JSON, which ${configFile} is not. Name another with --config.`);
  if (!local)
    throw new Error(`${configFile} has auth, so every user would get these servers and their keys. Add them by hand.`);
}

/** Moved servers bring paths and keys, which go into a repository's config only when the user names it. */
function chooseConfig({ config, move }: Values, report: string[]): string {
  const personal = resolve(configCandidates()[1]);
  const found = resolve(config ?? findConfigFile() ?? personal);
  if (!move || config !== undefined || found === personal || repositoryOf(dirname(found)) === undefined) return found;
  report.push(`${found} is in a repository, so your own config is used. --config names another.`);
  return personal;
}

/** What opens the console of the same gateway. */
function openCommand({ config, data }: Values): string {
  const option = (name: string, path?: string): string => (path === undefined ? '' : ` --${name} ${shellWord(path)}`);
  return `toolbay open${option('config', config)}${option('data', data)}`;
}

function disconnect(client: Client, values: Values): string[] {
  const journal = new Journal();
  const { file } = clientFiles(client, values.file, new Settings(process.env));
  const isSource = ({ client: name, changes }: JournalEntry): boolean =>
    name !== undefined || changes.some(({ sources }) => sources.includes(file));
  const sources = [...journal.entries.values()]
    .filter((entry) => (entry.file === file ? isSource(entry) : !values.file && entry.client === client.names[0]))
    .map((entry) => entry.file);
  if (sources.length === 0) return [`Nothing to undo: "toolbay connect" has not changed ${file}.`];
  const report = undo(journal, sources, Boolean(values['dry-run']));
  return report.length > 0 ? report : [`Nothing had to be taken back for ${file}.`];
}

async function connect(client: Client, values: Values): Promise<string[]> {
  const settings = new Settings(process.env);
  const files = clientFiles(client, values.file, settings);
  const report: string[] = [];
  const configFile = chooseConfig(values, report);
  const hasConfig = existsSync(configFile);
  const config = hasConfig ? (await loadConfig(configFile)).config : normaliseOptions({ local: true });
  if (values.move) checkMovable(configFile, files.file, config.local);
  const own = { port: DEFAULT_PORT, data: resolve(values.data ?? config.data), file: configFile };

  const plan = new Plan(new Journal(), files.file, client.names[0]);
  if (values.move) plan.writeFirst(configFile, EMPTY_CONFIG);
  const [entryName, previous] = findGatewayEntry({ client, plan, own, ...files });
  const hidesNames = (chosenOptions(previous ?? {}, { own }).get('--tools') ?? 'all') !== 'all';
  const gateway = { entryName, hidesNames, maxNameLength: config.maxNameLength };
  const isDryRun = Boolean(values['dry-run']);
  if (!hasConfig) report.push(`Created ${configFile}, where the gateway's servers go.`);
  const context: ConnectContext = { ...files, client, settings, plan, own, gateway, isDryRun, report };

  const move = values.move ? new Move(context) : undefined;
  await move?.choose();
  if (move) await confirmRisks(context, move.newNames, Boolean(values.yes));
  await move?.probeServers();
  await move?.writeServers();
  const launcher = chooseLauncher();
  await putGatewayEntry(context, {
    program: launcher.words,
    // The client's environment may point elsewhere for the platform's folder. A config's own `data` is left to it.
    data: values.data || own.data === platformFolders().data ? own.data : undefined,
    previous,
    startupMs: move?.startupMs,
  });
  await move?.writeRules();
  await move?.removeFromClient();

  const edited = plan.editedFiles;
  const hadEntryFile = existsSync(files.entryFile);
  const advice = await adviceAfter(context, { isMove: Boolean(move), isLocal: config.local, launcher });
  const wouldDo = edited.length > 0 ? `It would write ${edited.join(', ')}.` : 'It would change nothing.';
  if (isDryRun) return [...report, ...advice, wouldDo];
  if (!hasConfig) replaceFile(configFile, EMPTY_CONFIG);
  if (files.project === undefined || files.entryFile !== files.file) launcher.writeScript?.();
  plan.apply();
  if (edited.length === 0)
    return [...report, `${client.title} is already connected. ${files.file} is unchanged.`, ...advice];
  if (hadEntryFile && edited.includes(files.entryFile))
    report.push(`The file as it was is at ${backupOf(files.entryFile)}; --undo takes everything back.`);
  return [...report, ...advice, `Restart ${client.title}, and run "${openCommand(values)}" to choose its tools.`];
}

export async function run(args: string[]): Promise<void> {
  const { values, positionals } = parseCommandLine(args, options, 1);
  const [name = ''] = positionals;
  const client = findClient(name);
  if (!client) {
    if (!name) throw new UsageError(`Name a client: ${CLIENT_NAMES.join(', ')}.`);
    throw new UsageError(notOneOf(name, 'a client that Toolbay knows', CLIENT_NAMES));
  }
  if (values.move && values.undo) throw new UsageError('Choose --move or --undo, not both.');
  const report = values.undo ? disconnect(client, values) : await connect(client, values);
  if (values['dry-run']) report.unshift('A dry run: nothing is changed. This is what a real run would report.');
  console.log(report.join('\n').split('\n').map(escapeUnseen).join('\n'));
}
