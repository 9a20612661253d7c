import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { parseSync } from 'rolldown/utils';

export interface Import {
  from: string;
  /** A path from the repository's root, or a package's specifier. */
  to: string;
  isOurs: boolean;
}

export function importsIn(from: string, source: string): Import[] {
  const { staticImports, staticExports, dynamicImports } = parseSync(from, source).module;
  const specifiers = [
    ...staticImports.map(({ moduleRequest }) => moduleRequest.value),
    ...staticExports.flatMap(({ entries }) => entries).flatMap(({ moduleRequest }) => moduleRequest?.value ?? []),
    ...dynamicImports.flatMap(
      ({ moduleRequest: { start, end } }) => /^['`](.*)['`]$/.exec(source.slice(start, end))?.[1] ?? [],
    ),
  ];
  return specifiers.map((specifier) => {
    const isOurs = specifier.startsWith('.');
    return { from, to: isOurs ? posix.join(posix.dirname(from), specifier) : specifier, isOurs };
  });
}

/** The product's own TypeScript, without its tests. */
export function productFiles(): string[] {
  const folders = ['core', 'gateway', 'elements', 'demo', 'extensions'];
  return execFileSync('git', ['ls-files', '--cached', '--others', '--exclude-standard', ...folders], {
    encoding: 'utf8',
  })
    .split('\n')
    .filter((path) => path.endsWith('.ts') && !/\.test\.ts$|\/test-support\//.test(path) && existsSync(path));
}

export function productImports(): Import[] {
  return productFiles().flatMap((path) => importsIn(path, readFileSync(path, 'utf8')));
}

/** Cycles among the files and folders that share a parent. A folder imports whatever any file below it does. */
export function findCycles(imports: Import[]): string[] {
  const edges = new Map<string, Set<string>>();
  for (const { from, to } of imports.filter(({ isOurs }) => isOurs)) {
    const ends = [from, to].map((path) => path.replace(/\.[jt]s$/, '').split('/'));
    const depth = ends[0].findIndex((part, at) => part !== ends[1][at]) + 1;
    const [importer, imported] = ends.map((parts) => parts.slice(0, depth).join('/'));
    if (depth > 0) edges.set(importer, (edges.get(importer) ?? new Set()).add(imported));
  }
  const cycles: string[] = [];
  const visited = new Set<string>();
  function visit(node: string, trail: string[]): void {
    if (trail.includes(node)) cycles.push([...trail.slice(trail.indexOf(node)), node].join(' → '));
    if (visited.has(node)) return;
    visited.add(node);
    for (const next of edges.get(node) ?? []) visit(next, [...trail, node]);
  }
  for (const node of edges.keys()) visit(node, []);
  return cycles;
}
