import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const ROOT = dirname(createRequire(import.meta.url).resolve('toolbay/package.json'));

/** A file of the package. A path relative to a module would not do: the command line's modules are bundled. */
export function packageFile(path: string): string {
  return join(ROOT, path);
}
