import { readdir, readFile } from 'node:fs/promises';
import { extname, join, sep } from 'node:path';
import { packageFile } from '../../../kernel/package-files.js';

const FOLDER = packageFile('gateway/features/ui/bundle');

export const GUIDE_FILE = join(FOLDER, 'resources/guide.md');

/** What `ui_install` installs: each file's text, by its path under the base folder. */
export async function readBundle(): Promise<Map<string, string>> {
  const paths = (await readdir(FOLDER, { recursive: true })).filter(extname).sort();
  const read = async (path: string): Promise<[string, string]> => [
    path.replaceAll(sep, '/'),
    (await readFile(join(FOLDER, path), 'utf8')).replaceAll('\r\n', '\n'),
  ];
  return new Map(await Promise.all(paths.map(read)));
}
