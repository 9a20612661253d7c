// A command starts in each window's folder, so a script that was named from the working folder needs its whole path.
import { existsSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import { literal } from '../config/file/products/product.js';
import { statsOf } from '../config/file/text-file.js';

const PACKAGE_FILES = ['package.json', 'pyproject.toml', 'deno.json', 'go.mod', 'Cargo.toml'];

/** The command line with those paths made absolute, and what the user should know of that. */
export function withAbsoluteScripts(words: readonly string[]): { words: string[]; report: string[] } {
  const report: string[] = [];
  const absolute = words.map((word, index) => {
    const [, option = '', path = word] = index > 0 ? (/^(--[\w-]+=)(.*)$/s.exec(word) ?? []) : [];
    // A bare word is a program on the PATH, a package or a subcommand, even if a file here has that name.
    const looksLikePath = index === 0 ? /[\\/]/.test(path) : /[\\/.]/.test(path) || words[index - 1] === '--directory';
    const stats = looksLikePath && !isAbsolute(path) ? statsOf(path) : undefined;
    if (!stats) return word;
    const isPackage = !/^\.[\\/]?$/.test(path) && PACKAGE_FILES.some((name) => existsSync(join(path, name)));
    if (stats.isDirectory() && !isPackage) {
      report.push(`"${path}" depends on the folder that the server starts in. To mean ${resolve(path)}, write that.`);
      return word;
    }
    report.push(`Wrote "${path}" as ${resolve(path)}, so that it is found from any folder.`);
    return option + literal(resolve(path));
  });
  return { words: absolute, report };
}
