import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { parseSync } from 'rolldown/utils';

export interface Import {
  from: string;
  /** A path from the repository's root, or a package's specifier. */
  to: string;
  isOurs: boolean;
  isType: boolean;
}

export function importsIn(from: string, source: string): Import[] {
  const { staticImports, staticExports, dynamicImports } = parseSync(from, source).module;
  const found: [string, boolean][] = [
    ...staticImports.map(({ moduleRequest, entries }) => [
      moduleRequest.value,
      entries.length > 0 && entries.every(({ isType }) => isType),
    ]),
    ...staticExports
      .flatMap(({ entries }) => entries)
      .flatMap(({ moduleRequest, isType }) => (moduleRequest ? [[moduleRequest.value, isType]] : [])),
    ...dynamicImports
      .map(({ moduleRequest: { start, end } }) => /^['`](.*)['`]$/.exec(source.slice(start, end))?.[1])
      .flatMap((specifier) => (specifier ? [[specifier, false]] : [])),
  ];
  return found.map(([specifier, isType]) => {
    const isOurs = specifier.startsWith('.');
    return { from, to: isOurs ? posix.join(posix.dirname(from), specifier) : specifier, isOurs, isType };
  });
}

/** The imports of the product's own TypeScript, without its tests. */
export function productImports(): Import[] {
  const folders = ['core', 'gateway', 'elements', 'demo', 'extensions'];
  return execFileSync('git', ['ls-files', '--cached', '--others', '--exclude-standard', ...folders], {
    encoding: 'utf8',
  })
    .split('\n')
    .filter((path) => path.endsWith('.ts') && !/\.test\.ts$|\/test-support\//.test(path) && existsSync(path))
    .flatMap((path) => importsIn(path, readFileSync(path, 'utf8')));
}
