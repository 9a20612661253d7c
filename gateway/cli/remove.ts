import { mkdirSync } from 'node:fs';
import { basename, join, resolve, sep } from 'node:path';
import { isJsonObject } from '../../core/json.js';
import { Resolver } from '../config/file/resolver.js';
import { backupFolder } from '../config/locations.js';
import { nearMiss } from '../config/near-miss.js';
import { objectAt, type Path } from '../config/value-at.js';
import { parseCommandLine, UsageError } from './command.js';
import { GATEWAY_OPTIONS, GATEWAY_USAGE } from './config-choice.js';
import { replaceFile } from './editing/edited-file.js';
import { describeRunning, type GatewayConfig, openGatewayConfig } from './editing/gateway-config.js';
import { projectFolder, withProjectFolder } from './project-option.js';

export const usage = `Usage: toolbay remove NAME [options]

Takes a server out of the gateway's config, and keeps a copy of the file as it was.

  --project [DIR]   The server that has this name in that project. Default DIR: the working folder
${GATEWAY_USAGE}`;

export const options = { ...GATEWAY_OPTIONS, project: { type: 'string' } } as const;

interface Entry {
  id: string;
  path: Path;
  project?: string;
  alias?: unknown;
}

/** As they are written, so that an entry that is wrong can be removed too. */
function listEntries({ draft, sections }: GatewayConfig): Entry[] {
  const resolver = new Resolver(draft.file, process.env);
  return sections.flatMap((section) =>
    Object.entries(objectAt(draft.root, section)).map(([id, value]) => {
      const { project, alias } = isJsonObject(value) ? value : {};
      const folder = typeof project === 'string' ? resolver.path(project) : undefined;
      return { id, path: [...section, id], alias, project: folder };
    }),
  );
}

function choose(entries: Entry[], name: string, project: string | undefined, file: string): Entry {
  const named = entries.filter(({ id, alias }) => id === name || alias === name);
  const [first] = named.filter((entry) => (project === undefined ? entry.id === name : entry.project === project));
  // Inside a project that has its own server of that name, the name could mean either.
  const isShadowed = named.some(
    (entry) => entry !== first && (process.cwd() + sep).startsWith(`${entry.project}${sep}`),
  );
  if (first && (project !== undefined || !isShadowed)) return first;
  if (named.length > 0) {
    const list = named
      .map((entry) => `${JSON.stringify(entry.id)} for ${entry.project ?? 'all projects'}`)
      .join(', and ');
    throw new Error(
      `In ${file}, "${name}" is ${list}.\nChoose a project's with --project DIR, or give the id from outside the project.`,
    );
  }
  const ids = entries.map(({ id }) => id);
  const meant = nearMiss(name, ids);
  const hint = meant
    ? `Did you mean ${JSON.stringify(meant)}?`
    : `It has ${ids.map((id) => JSON.stringify(id)).join(', ') || 'none'}.`;
  throw new Error(`${file} has no server ${JSON.stringify(name)}. ${hint}`);
}

export async function run(args: string[]): Promise<void> {
  const { values, positionals } = parseCommandLine(withProjectFolder(args, 1, /^--(config|data)$/), options, 1);
  const [name] = positionals;
  if (name === undefined) throw new UsageError('Name the server to remove.');
  const opened = openGatewayConfig(values);
  const { draft } = opened;
  if (!draft.original) throw new Error(`There is no config at ${draft.file}, so there is nothing to remove.`);
  const entries = listEntries(opened);
  // A project's folder may be gone by now.
  const isWritten = entries.some(({ project }) => project === resolve(values.project ?? ''));
  const project = values.project && (isWritten ? resolve(values.project) : projectFolder(values.project));
  const { id } = choose(entries, name, project, draft.file);
  for (const entry of entries) if (entry.id === id) draft.remove(entry.path);

  // The entry may hold the only copy of a key.
  const folder = backupFolder();
  const backup = join(folder, `${new Date().toISOString().replace(/\D/g, '')}-${process.pid}-${basename(draft.file)}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  replaceFile(backup, draft.original);
  draft.save();
  const report = [`Removed ${JSON.stringify(id)} from ${draft.file}.`, `The file as it was is at ${backup}.`];
  console.log([...report, ...(await describeRunning(draft.file, values))].join('\n'));
}
