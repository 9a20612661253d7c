import envPaths from 'env-paths';

/** Where this platform keeps an application's config and its data. */
export function platformFolders(): { config: string; data: string } {
  return envPaths('toolbay', { suffix: '' });
}
