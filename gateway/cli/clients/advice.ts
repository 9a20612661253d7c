// What the user should know after `connect`, beyond what it did.

import { existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { repositoryOf } from '../../config/project-folders.js';
import { entriesAt } from '../../config/value-at.js';
import { PROGRAM } from '../program.js';
import { findRunningGateway } from '../running/announcement.js';
import { shellWord } from '../shell-word.js';
import { type Connection, clientFiles } from './connection.js';
import type { Launcher } from './launcher.js';
import { sectionsOf } from './move/candidates.js';
import { ownEntries } from './own-entries.js';

interface Outcome {
  isMove: boolean;
  isLocal: boolean;
  launcher: Launcher;
}

function onEntry({ plan, host, project, file }: Connection, { isLocal, launcher }: Outcome): string[] {
  if (!plan.editedFiles.includes(host)) return [];
  const advice = isLocal ? [] : ['The gateway needs a token: add TOOLBAY_TOKEN to the entry\'s "env".'];
  if (project !== undefined && host === file) {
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

function onOldMoves({ client, plan, settings, file }: Connection, { isMove }: Outcome): string[] {
  return [...plan.journal.entries.values()]
    .filter((entry) => entry.hasOldMove && !(isMove && entry.file === file))
    .filter((entry) => entry.file === file || clientFiles(client, entry.file, settings).project !== undefined)
    .map((entry) => {
      const named = entry.file === client.userFile(settings) ? '' : ` --file ${shellWord(entry.file)}`;
      return `An earlier release moved the servers of ${entry.file}, so all windows share their processes, and their rules may be lost. Run "toolbay connect ${client.names[0]} --move${named}" to give each window its own, with the rules.`;
    });
}

async function onOtherServers(connection: Connection, { isMove }: Outcome): Promise<string[]> {
  const { client, plan, file, own, project, settings } = connection;
  const hasServers = (root: Parameters<typeof ownEntries>[0], section: string[]): boolean =>
    entriesAt(root, ...section).length > ownEntries(root, section, own).length;
  if (!isMove) {
    const hasOwn = sectionsOf(connection).some(({ section }) => hasServers(plan.root(file), section));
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

function onConfig({ plan, own }: Connection): string[] {
  if (!plan.editedFiles.includes(own.file) || repositoryOf(dirname(own.file)) === undefined) return [];
  return [`${own.file} is in a repository, and now holds your servers with their paths and keys. Do not commit it.`];
}

function onRunningGateway({ client, own }: Connection): string[] {
  const running = findRunningGateway(own.data);
  if (!running?.config || running.config === own.file) return [];
  return [
    `The gateway at ${running.url} (process ${running.pid}) runs with ${running.config}. Stop it, or ${client.title} gets that file's servers.`,
  ];
}

export async function adviceAfter(connection: Connection, outcome: Outcome): Promise<string[]> {
  return [
    ...onEntry(connection, outcome),
    ...onOldMoves(connection, outcome),
    ...(await onOtherServers(connection, outcome)),
    ...onConfig(connection),
    ...onRunningGateway(connection),
  ];
}
