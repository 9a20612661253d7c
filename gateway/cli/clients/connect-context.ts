import { homedir } from 'node:os';
import { dirname, extname, join, resolve, sep } from 'node:path';
import type { GatewayIdentity } from '../../config/file/own-entry.js';
import { realFolder } from '../../config/project-folders.js';
import type { Client } from './client.js';
import type { Plan } from './plan/plan.js';
import type { GatewayNaming } from './rules/rule.js';
import type { Settings } from './rules/settings.js';

/** The files of a client's that one run of `connect` is about. */
export interface ClientFiles {
  /** The file whose servers move. */
  file: string;
  /** The project, when that is a file that a team commits. */
  project?: string;
  /** The file that gets the gateway's entry. */
  entryFile: string;
}

/** One run of `connect`. */
export interface ConnectContext extends ClientFiles {
  client: Client;
  settings: Settings;
  plan: Plan;
  own: GatewayIdentity;
  gateway: GatewayNaming;
  isDryRun: boolean;
  report: string[];
}

function projectOf(client: Client, file: string): string | undefined {
  if (client.needsProjectEntry && extname(file) === '.code-workspace') return dirname(file);
  const name = client.projectFiles.map((path) => join(path)).findLast((path) => file.endsWith(sep + path));
  return name && (file.slice(0, -name.length - 1) || sep);
}

export function clientFiles(client: Client, named: string | undefined, settings: Settings): ClientFiles {
  const userFile = resolve(client.userFile(settings));
  const file = resolve(named ?? userFile);
  const folder = realFolder(dirname(file)) === realFolder(dirname(userFile)) ? undefined : projectOf(client, file);
  // A file such as ~/.codex/config.toml is a user's, also where a variable names another.
  const isUsers = folder === homedir() && dirname(file) !== folder;
  const project = file.endsWith(`${sep}.mcp.json`) ? dirname(file) : isUsers ? undefined : folder;
  if (project === undefined) return { file, entryFile: file };
  return { file, project: realFolder(project), entryFile: client.needsProjectEntry ? file : userFile };
}
