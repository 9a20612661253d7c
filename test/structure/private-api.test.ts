// What Node, V8 and our libraries do not document can change in any release, and a V8 flag changes an embedding app too.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { importsIn, productImports } from './import-graph.js';

/** MCP's own field, and what Emscripten exports to JavaScript. */
const PUBLIC_MEMBERS = ['_meta', '_free', '_realloc'];
const FORBIDDEN = {
  'a private member': new RegExp(`(?:[\\w)\\]?]\\.|\\[['"])(?!(?:${PUBLIC_MEMBERS.join('|')})\\b)_[a-z]\\w*`),
  "one of Node's undocumented members": /\bprocess\.binding\b|\.shouldKeepAlive\b/,
  'a V8 flag': /setFlagsFromString|--(?:max|min)[-_]\w+[-_]space[-_]size|--expose[-_]gc|--allow[-_]natives/,
};

/** A package with no `exports` cannot hide its files, but only its main one is public. */
function isDeepImport(specifier: string): boolean {
  const [, name, path] = /^((?:@[^/]+\/)?[^/]+)(.*)/.exec(specifier);
  if (!path || /^(?:node:|toolbay$)/.test(name)) return false;
  return !JSON.parse(readFileSync(`node_modules/${name}/package.json`, 'utf8')).exports;
}

function privateUsesIn(path: string, source: string): string[] {
  const imported = importsIn(path, source).flatMap(({ to, isOurs }) => (isOurs ? [] : to));
  const required = [...source.matchAll(/\b(?:require|createRequire\(.*?\))\('([^.'][^']*)'\)/g)].map(([, to]) => to);
  return [
    ...Object.entries(FORBIDDEN).flatMap(
      ([what, pattern]) => source.match(pattern)?.map((use) => `${what}, ${use}`) ?? [],
    ),
    ...[...imported, ...required].filter(isDeepImport).map((to) => `a package's inner file, ${to}`),
  ].map((use) => `${path} uses ${use}`);
}

test('the gateway uses only public interfaces, and sets no V8 flag', () => {
  const paths = new Set(productImports().flatMap(({ from }) => (from.startsWith('gateway/') ? from : [])));
  expect(paths.size).toBeGreaterThan(100);
  expect([...paths].flatMap((path) => privateUsesIn(path, readFileSync(path, 'utf8')))).toEqual([]);
});

test.each([
  '(socket as Private)._httpMessage;',
  'socket?._handle?.writeQueueSize;',
  "socket['_handle'];",
  'response.shouldKeepAlive = false;',
  "import { setFlagsFromString } from 'node:v8';",
  "fork(path, { execArgv: ['--max-semi-space-size=4'] });",
  "import 'undici/lib/dispatcher/agent.js';",
  "createRequire(import.meta.url)('undici/lib/dispatcher/agent.js');",
])('%s is refused', (source) => {
  expect(privateUsesIn('gateway/a.ts', source)).toHaveLength(1);
});
