// What the user should know after `connect`, beyond what it did.
import { existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { repositoryOf } from '../../config/project-folders.js';
import { entriesAt } from '../../config/value-at.js';
import { PROGRAM } from '../program.js';
import { findRunningGateway } from '../running/announcement.js';
import { shellWord } from '../shell-word.js';
import { type ConnectContext, clientFiles } from './connect-context.js';
import type { Launcher } from './launcher.js';
import { sectionsOf } from './move/candidates.js';
import { ownEntries } from './own-entries.js';

interface Outcome {
  isMove: boolean;
  isLocal: boolean;
  launcher: Launcher;
}

function entryAdvice({ plan, entryFile, project, file }: ConnectContext, { isLocal, launcher }: Outcome): string[] {
  if (!plan.editedFiles.includes(entryFile)) return [];
  const advice = isLocal ? [] : ['The gateway needs a token: add TOOLBAY_TOKEN to the entry\'s "env".'];
  if (project !== undefined && entryFile === file) {
    const folders = (process.env.PATH ?? '').split(delimiter);
    advice.push('If you commit the entry, your teammates need Toolbay too.');
    if (!folders.some((folder) => existsSync(join(folder, 'toolbay')))) {
      advice.push('It runs "toolbay", which is not on your PATH yet. Install Toolbay globally.');
    }
  } else if (PROGRAM.includes('_npx')) {
    advice.push("The entry runs Toolbay from npx's cache. Install it, and run this again, for a lasting one.");
  } else if (launcher.isFragile) advice.push('The entry names this version of Node. Run this again after an upgrade.');
  return advice;
}

function oldMoveAdvice({ client, plan, settings, file }: ConnectContext, { isMove }: Outcome): string[] {
  return [...plan.journal.entries.values()]
    .filter((entry) => entry.hasOldMove && !(isMove && entry.file === file))
    .filter((entry) => entry.file === file || clientFiles(client, entry.file, settings).project !== undefined)
    .map((entry) => {
      const named = entry.file === client.userFile(settings) ? '' : ` --file ${shellWord(entry.file)}`;
      return `An earlier release moved the servers of ${entry.file}, so all windows share their processes, and their rules may be lost. Run "toolbay connect ${client.names[0]} --move${named}" to give each window its own, with the rules.`;
    });
}

async function otherServersAdvice(context: ConnectContext, { isMove }: Outcome): Promise<string[]> {
  const { client, plan, file, own, project, settings } = context;
  const hasServers = (root: Parameters<typeof ownEntries>[0], section: string[]): boolean =>
    entriesAt(root, ...section).length > ownEntries(root, section, own).length;
  if (!isMove) {
    const hasOwn = sectionsOf(context).some(({ section }) => hasServers(plan.root(file), section));
    return hasOwn ? [`${client.title}'s own servers have no switches in Toolbay. --move puts them behind it.`] : [];
  }
  const advice: string[] = [];
  for (const name of project === undefined ? client.projectFiles : []) {
    const other = clientFiles(client, name, settings);
    if (other.project === undefined || plan.journal.entries.get(other.file)?.client) continue;
    const root = await settings.servers(other.file);
    if (hasServers(root, client.section(other.file, root)))
      advice.push(`This project has servers of its own. To move those too, add --file ${name}.`);
  }
  return advice;
}

function configAdvice({ plan, own }: ConnectContext): string[] {
  if (!plan.editedFiles.includes(own.file) || repositoryOf(dirname(own.file)) === undefined) return [];
  return [`${own.file} is in a repository, and now holds your servers with their paths and keys. Do not commit it.`];
}

function runningGatewayAdvice({ client, own }: ConnectContext): string[] {
  const running = findRunningGateway(own.data);
  if (!running?.config || running.config === own.file) return [];
  return [
    `The gateway at ${running.url} (process ${running.pid}) runs with ${running.config}. Stop it, or ${client.title} gets that file's servers.`,
  ];
}

export async function adviceAfter(context: ConnectContext, outcome: Outcome): Promise<string[]> {
  return [
    ...entryAdvice(context, outcome),
    ...oldMoveAdvice(context, outcome),
    ...(await otherServersAdvice(context, outcome)),
    ...configAdvice(context),
    ...runningGatewayAdvice(context),
  ];
}
