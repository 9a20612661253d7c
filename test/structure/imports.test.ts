import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findCycles, type Import, importsIn, productFiles, productImports } from './import-graph.js';

const MAY_IMPORT = {
  core: ['core'],
  gateway: ['gateway', 'core'],
  elements: ['elements', 'core'],
  demo: ['demo'],
  'extensions/chromium': ['extensions/chromium'],
  'extensions/vscode': ['extensions/vscode'],
};

/** A part of the gateway imports code and types from later rows only. docs/architecture.md shows the same order. */
const GATEWAY_LAYERS = [
  ['cli', 'index'],
  ['create-gateway'],
  ['open-gateway'],
  ['app'],
  ['assemble'],
  ['api', 'mcp', 'extensions'],
  ['features'],
  ['http'],
  ['calls'],
  ['catalog'],
  ['sources'],
  ['auth'],
  ['runtime'],
  ['store'],
  ['config'],
  ['protocol'],
  ['kernel'],
];

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const areaOf = (path: string) => /^(?:extensions\/)?[^/]+/.exec(path)[0];
const partOf = (path: string) => path.split('/')[1].replace(/\.[jt]s$/, '');
const layerOf = (path: string) => GATEWAY_LAYERS.findIndex((parts) => parts.includes(partOf(path)));
const packageOf = (specifier: string) => /^(?:@[^/]+\/)?[^/]+/.exec(specifier)[0];

function faultOf({ from, to, isOurs }: Import): string | undefined {
  const area = areaOf(from);
  if (!isOurs) {
    if (to.startsWith('node:')) return area === 'core' || area === 'elements' ? 'browsers have no Node' : undefined;
    return packageOf(to) === 'toolbay' && MAY_IMPORT[area].includes('core') ? 'that is a way round' : undefined;
  }
  if (!MAY_IMPORT[area].includes(areaOf(to))) return `${area} may import only ${MAY_IMPORT[area].join(' and ')}`;
  if (areaOf(to) !== 'gateway') return undefined;
  if (layerOf(from) < 0 || layerOf(to) < 0) return 'one of them is in no layer';
  return partOf(from) === partOf(to) || layerOf(from) < layerOf(to) ? undefined : 'that points up';
}

const imports = productImports();

test('imports point one way', () => {
  expect(new Set(imports.map(({ from }) => areaOf(from)))).toEqual(new Set(Object.keys(MAY_IMPORT)));
  const faults = imports.filter(faultOf).map((found) => `${found.from} imports ${found.to}: ${faultOf(found)}`);
  expect(faults).toEqual([]);
});

test.each([
  ['core/a.ts', "import type { A } from '../gateway/kernel/errors.js';"],
  ['core/a.ts', "import 'node:fs';"],
  ['gateway/api/a.ts', "export * from '../../elements/index.js';"],
  ['gateway/api/a.ts', "import { createClient } from 'toolbay/client';"],
  ['elements/a.ts', "await import('../gateway/index.js');"],
  ['demo/a.ts', "import { a } from '../core/names.js';"],
  ['extensions/vscode/a.ts', "import { a } from '../chromium/a.js';"],
  ['gateway/store/a.ts', "import type { A } from '../catalog/view.js';"],
  ['gateway/mcp/a.ts', "import { a } from '../api/api.js';"],
  ['gateway/new/a.ts', "import { a } from '../kernel/errors.js';"],
])('%s may not have %s', (from, source) => {
  expect(importsIn(from, source).map(faultOf)).toEqual([expect.any(String)]);
});

test('no files and no folders import each other, directly or through others, types included', () => {
  expect(findCycles(imports)).toEqual([]);
});

test('a cycle is found between folders although no file is part of one, and through a type', () => {
  const found = [
    ...importsIn('a/x/one.ts', "import type { B } from '../y/two.js';"),
    ...importsIn('a/y/three.ts', "export * from '../z.js';"),
    ...importsIn('a/z.ts', "await import('./x/four.js');"),
    ...importsIn('a/index.ts', "import './z.js';"),
  ];
  expect(findCycles(found)).toEqual(['a/x → a/y → a/z → a/x']);
});

test('only the files that assemble the gateway take the whole runtime', () => {
  const parts = productFiles().filter((path) => /^gateway\/[^/]+\//.test(path));
  expect(parts.filter((path) => /(?::|extends|=) Runtime\b(?!\[)/.test(readFileSync(path, 'utf8')))).toEqual([]);
});

test('the architecture page has the layers in their order, every feature, and no path that does not exist', () => {
  const page = readFileSync('docs/architecture.md', 'utf8');
  const folders = GATEWAY_LAYERS.map((parts) => parts.filter((part) => existsSync(`gateway/${part}`)).join(', '));
  expect(page).toContain(folders.filter(Boolean).join(' → '));
  const features = readdirSync('gateway/features').filter((name) => !name.includes('.'));
  expect(features.filter((name) => !page.includes(`\`${name}/\``))).toEqual([]);
  const paths = [...page.matchAll(/`([\w.-]+\/[\w./-]*|[\w-]+\.ts)`/g)].map(([, path]) => `/${path}`);
  const files = execFileSync('git', ['ls-files', '--cached', '--others', '--exclude-standard'], { encoding: 'utf8' });
  expect(paths.filter((path) => !files.replace(/^/gm, '/').includes(path))).toEqual([]);
});

test('the dependencies are the packages that the installed code imports', () => {
  // The console is shipped only as a bundle.
  const installed = imports.filter(({ from }) => /^(?:core|gateway|elements)\/(?!console\/)/.test(from));
  const used = installed.filter(({ to, isOurs }) => !isOurs && !to.startsWith('node:')).map(({ to }) => packageOf(to));
  const readAsFiles = ['dejavu-fonts-ttf'];
  expect(new Set([...used, ...readAsFiles])).toEqual(new Set(Object.keys(manifest.dependencies)));
});
