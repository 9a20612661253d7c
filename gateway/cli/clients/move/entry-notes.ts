import { dirname, join } from 'node:path';
import type { JsonObject } from '../../../../core/json.js';
import { Expander } from '../../../config/file/expander.js';
import { Resolver } from '../../../config/file/resolver.js';
import type { ConnectContext } from '../connect-context.js';
import type { Candidate } from './candidates.js';

/** What even a desktop app gives to the commands that it starts. */
const ALWAYS_PASSED = ['HOME', 'PATH', 'USER', 'SHELL', 'USERNAME', 'USERPROFILE', 'APPDATA', 'LOCALAPPDATA'];

/** The variables that a server in this config gets only if the client that starts the gateway passes them on. */
async function variablesToSupply(entry: JsonObject, configFile: string, project?: string): Promise<string[]> {
  const env = Object.fromEntries(ALWAYS_PASSED.map((name) => [name, process.env[name]]));
  const ofConfig = await new Resolver(configFile, env).loadDotEnvs();
  const resolver = project === undefined ? ofConfig : ofConfig.inWorkspace(project);
  const expander = new Expander(resolver);
  const { env: own, envFile, ...rest } = entry;
  // A file that cannot be read is reported as the server's problem.
  if (typeof envFile === 'string') {
    expander.own = await resolver.readEnvFile(expander.text(envFile)).catch(() => ({}));
  }
  expander.own = { ...expander.own, ...(expander.deep(own) as Record<string, string>) };
  expander.deep(rest);
  return [...new Set(expander.unset.flatMap(({ variable }) => variable ?? []))];
}

/** What the user should know of a server's entry as it moves. */
export async function notesOn({ client, own }: ConnectContext, candidate: Candidate): Promise<string[]> {
  const { loaded, entry, project, ignoredKeys } = candidate;
  const lost = ignoredKeys.filter((key) => !client.handledKeys?.includes(key));
  const notes = lost.length > 0 ? [`These settings of its entry no longer apply: ${lost.join(', ')}.`] : [];
  if (!loaded || loaded.disabled) return notes;
  const missing = client.isDesktop ? await variablesToSupply(entry, own.file, project) : [];
  if (missing.length > 0) {
    const dotEnv = join(dirname(own.file), '.env');
    notes.push(`It uses ${missing.join(', ')}. A client may not pass its environment on, so set that in ${dotEnv}.`);
  } else if (loaded.problem && !loaded.problem.includes('is not set')) {
    notes.push(`It cannot start yet: ${loaded.problem}`);
  }
  return notes;
}
