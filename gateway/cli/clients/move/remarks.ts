import { dirname, join } from 'node:path';
import type { JsonObject } from '../../../../core/json.js';
import { Expansion } from '../../../config/file/expansion.js';
import { Surroundings } from '../../../config/file/surroundings.js';
import { Place } from '../../../config/place.js';
import type { Connection } from '../connection.js';
import type { Candidate } from './candidates.js';

/** What even a desktop app gives to the commands that it starts. */
const ALWAYS_PASSED = ['HOME', 'PATH', 'USER', 'SHELL', 'USERNAME', 'USERPROFILE', 'APPDATA', 'LOCALAPPDATA'];

/** The variables that a server in this config gets only if the client that starts the gateway passes them on. */
async function variablesToSupply(entry: JsonObject, configFile: string, project?: string): Promise<string[]> {
  const env = Object.fromEntries(ALWAYS_PASSED.map((name) => [name, process.env[name]]));
  const ofConfig = await new Surroundings(configFile, env).loadDotEnvs();
  const surroundings = project === undefined ? ofConfig : ofConfig.movedTo(project);
  const expansion = new Expansion(surroundings);
  const { env: own, envFile, ...rest } = entry;
  // A file that cannot be read is reported as the server's problem.
  if (typeof envFile === 'string') {
    expansion.own = await surroundings.readEnvFile(expansion.text(envFile, new Place())).catch(() => ({}));
  }
  expansion.own = { ...expansion.own, ...(expansion.deep(own, new Place()) as Record<string, string>) };
  expansion.deep(rest, new Place());
  return [...new Set(expansion.unset.flatMap(({ variable }) => variable ?? []))];
}

/** What the user should know of a server's entry as it moves. */
export async function remarksOn({ client, own }: Connection, candidate: Candidate): Promise<string[]> {
  const { loaded, entry, project, passedOver } = candidate;
  const lost = passedOver.filter((key) => !client.carriedKeys?.includes(key));
  const remarks = lost.length > 0 ? [`These settings of its entry no longer apply: ${lost.join(', ')}.`] : [];
  if (!loaded || loaded.disabled) return remarks;
  const missing = client.isDesktop ? await variablesToSupply(entry, own.file, project) : [];
  if (missing.length > 0) {
    const dotEnv = join(dirname(own.file), '.env');
    remarks.push(`It uses ${missing.join(', ')}. A client may not pass its environment on, so set that in ${dotEnv}.`);
  } else if (loaded.problem && !loaded.problem.includes('is not set')) {
    remarks.push(`It cannot start yet: ${loaded.problem}`);
  }
  return remarks;
}
