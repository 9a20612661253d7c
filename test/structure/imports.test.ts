import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { type Import, importsIn, productImports } from './import-graph.js';

const MAY_IMPORT = {
  core: ['core'],
  gateway: ['gateway', 'core'],
  elements: ['elements', 'core'],
  demo: ['demo'],
  'extensions/chromium': ['extensions/chromium'],
  'extensions/vscode': ['extensions/vscode'],
};

/** A part of the gateway runs code of its own and of later rows only. Types may be named from anywhere in it. */
const GATEWAY_LAYERS = [
  ['cli', 'index'],
  ['create-gateway'],
  ['open-gateway'],
  ['app'],
  ['api', 'mcp'],
  ['http', 'llm', 'search'],
  ['users', 'monitoring', 'calls'],
  ['catalog', 'record'],
  ['sources'],
  ['auth'],
  ['store', 'config'],
  ['bus', 'protocol', 'start-thread'],
  ['errors', 'in-flight', 'log', 'merge', 'package-files', 'runtime', 'services', 'timing', 'turn', 'version'],
];

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const areaOf = (path: string) => /^(?:extensions\/)?[^/]+/.exec(path)[0];
const partOf = (path: string) => path.split('/')[1].replace(/\.[jt]s$/, '');
const layerOf = (path: string) => GATEWAY_LAYERS.findIndex((parts) => parts.includes(partOf(path)));
const packageOf = (specifier: string) => /^(?:@[^/]+\/)?[^/]+/.exec(specifier)[0];

function faultOf({ from, to, isOurs, isType }: Import): string | undefined {
  const area = areaOf(from);
  if (!isOurs) {
    if (to.startsWith('node:')) return area === 'core' || area === 'elements' ? 'browsers have no Node' : undefined;
    return packageOf(to) === 'toolbay' && MAY_IMPORT[area].includes('core') ? 'that is a way round' : undefined;
  }
  if (!MAY_IMPORT[area].includes(areaOf(to))) return `${area} may import only ${MAY_IMPORT[area].join(' and ')}`;
  if (areaOf(to) !== 'gateway') return undefined;
  if (layerOf(from) < 0 || layerOf(to) < 0) return 'one of them is in no layer';
  return isType || partOf(from) === partOf(to) || layerOf(from) < layerOf(to) ? undefined : 'that points up';
}

const imports = productImports();

test('imports point one way', () => {
  expect(new Set(imports.map(({ from }) => areaOf(from)))).toEqual(new Set(Object.keys(MAY_IMPORT)));
  const faults = imports.filter(faultOf).map((found) => `${found.from} imports ${found.to}: ${faultOf(found)}`);
  expect(faults).toEqual([]);
});

test.each([
  ['core/a.ts', "import type { A } from '../gateway/errors.js';"],
  ['core/a.ts', "import 'node:fs';"],
  ['gateway/api/a.ts', "export * from '../../elements/index.js';"],
  ['gateway/api/a.ts', "import { createClient } from 'toolbay/client';"],
  ['elements/a.ts', "await import('../gateway/index.js');"],
  ['demo/a.ts', "import { a } from '../core/names.js';"],
  ['extensions/vscode/a.ts', "import { a } from '../chromium/a.js';"],
  ['gateway/store/a.ts', "import { type A, b } from '../catalog/view.js';"],
  ['gateway/mcp/a.ts', "import { a } from '../api/api.js';"],
  ['gateway/new/a.ts', "import { a } from '../errors.js';"],
])('%s may not have %s', (from, source) => {
  expect(importsIn(from, source).map(faultOf)).toEqual([expect.any(String)]);
});

test('the dependencies are the packages that the installed code imports', () => {
  // The console is shipped only as a bundle.
  const installed = imports.filter(({ from }) => /^(?:core|gateway|elements)\/(?!console\/)/.test(from));
  const used = installed.filter(({ to, isOurs }) => !isOurs && !to.startsWith('node:')).map(({ to }) => packageOf(to));
  const readAsFiles = ['dejavu-fonts-ttf'];
  expect(new Set([...used, ...readAsFiles])).toEqual(new Set(Object.keys(manifest.dependencies)));
});
