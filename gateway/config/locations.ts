import { existsSync } from 'node:fs';
import { join } from 'node:path';
import envPaths from 'env-paths';

export const DEFAULT_HOST = '127.0.0.1';
export const DEFAULT_PORT = 8420;

const CONFIG_NAME = 'toolbay.json';

export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(host);
}

/** Where this platform keeps an application's config and its data. */
export function platformFolders(): { config: string; data: string } {
  return envPaths('toolbay', { suffix: '' });
}

/** Where copies of edited files are kept. Beside a project's file, a copy could be committed, secrets and all. */
export function backupFolder(): string {
  return join(platformFolders().config, 'backups');
}

/** Where a client's own command starts for a caller that has no folder, such as the console. */
export function emptyFolderOf(data: string): string {
  return join(data, 'empty');
}

/** Where a config is looked for: the working folder, then the platform's. */
export function configCandidates(): [working: string, platform: string] {
  return [CONFIG_NAME, join(platformFolders().config, CONFIG_NAME)];
}

export function findConfigFile(): string | undefined {
  return configCandidates().find((file) => existsSync(file));
}
