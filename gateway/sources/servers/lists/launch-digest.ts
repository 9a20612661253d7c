import { hash } from 'node:crypto';
import { statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import type { CommandServerConfig } from '../../../config/types.js';

const SCRIPT = /\.(?:[cm]?[jt]s|py|rb|php|sh|jar|dll)$/i;

function versionOf(file: string): string | undefined {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    return stats?.isFile() ? `${stats.size} ${stats.mtimeMs}` : undefined;
  } catch {
    return undefined;
  }
}

/**
 * A digest of what a command runs. A stored list is trusted without starting the command, so it is discarded when the
 * settings change, and when the program or its script is upgraded, edited or removed.
 */
export function launchDigest(config: CommandServerConfig, inheritedPath: string | undefined): string {
  const { command, args = [], env = {}, cwd = '.' } = config;
  const folders = /[\\/]/.test(command) ? ['.'] : (env.PATH ?? inheritedPath ?? '').split(delimiter);
  let program: string | undefined;
  for (const folder of folders) program ??= versionOf(resolve(cwd, folder, command));
  const scripts = args.filter((arg) => SCRIPT.test(arg)).map((arg) => versionOf(resolve(cwd, arg)));
  return hash('sha256', JSON.stringify([command, args, env, program, scripts]), 'base64');
}
