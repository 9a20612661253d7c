import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createManifest, elementsOf } from '../../scripts/elements/manifest.mjs';
import { readStrings } from '../../scripts/elements/reference.mjs';

const elements = elementsOf(createManifest());
const sourcesIn = (folder: string): string =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => /\.(ts|css|md)$/.test(path) && !/\.test\.ts$|test-support/.test(path))
    .map((path) => readFileSync(`${folder}/${path}`, 'utf8'))
    .join('\n');
const sources = sourcesIn('elements');
const found = (text: string, pattern: RegExp) => new Set([...text.matchAll(pattern)].map((match) => match[1]));

test('every export of the elements can be imported on a server', () => {
  const paths = ['', '/local-store', '/react', '/vue', '/svelte', ...elements.map(({ tagName }) => `/${tagName}`)];
  const program = `for (const path of ${JSON.stringify(paths)}) await import('toolbay/elements' + path);
    console.log(Object.keys(await import('toolbay/elements')).join())`;
  const exported = execFileSync(process.execPath, ['--input-type=module', '-e', program], { encoding: 'utf8' });
  expect(exported.trim().split(',')).toEqual(expect.arrayContaining(elements.map(({ name }) => name)));
});

test('the manifest has every element', () => {
  expect(elements.map(({ tagName }) => tagName)).toEqual(readdirSync('elements/components').sort());
});

test('no token is undefined, unused or undocumented', () => {
  expect(found(sources, /var\((--_[\w-]+)\)/g)).toEqual(
    new Set(
      [...found(sources, /(--_[\w-]+):/g)].filter(
        (name) => !sources.includes(`var(${name},`) || sources.includes(`var(${name})`),
      ),
    ),
  );
  const documented = new Set(elements.flatMap(({ cssProperties }) => cssProperties.map(({ name }) => name)));
  expect(found(sources, /var\((--toolbay-[\w-]+)/g)).toEqual(documented);
  const named = found(
    `${sourcesIn('demo/gallery')}${readFileSync('docs/reference/components.md', 'utf8')}`,
    /(--toolbay-[\w-]+)/g,
  );
  expect([...documented]).toEqual(expect.arrayContaining([...named]));
});

test('the parts that are documented are those that exist, and the picker passes them all on', async () => {
  const documented = new Set(elements.flatMap(({ cssParts }) => cssParts.map(({ name }) => name)));
  const drawn = [...found(sources, /\bpart="([\w -]+)"/g)].flatMap((names) => names.split(' '));
  expect([...documented]).toEqual(expect.arrayContaining(drawn));
  const { FORWARDED_PARTS } = await import('../../elements/picker/parts.js');
  const pieces = elements.filter(({ tagName }) =>
    readFileSync('elements/components/tools-panel/index.ts', 'utf8').includes(`../${tagName}/`),
  );
  expect(new Set(FORWARDED_PARTS.split(','))).toEqual(
    new Set(pieces.flatMap(({ cssParts }) => cssParts.map(({ name }) => name))),
  );
});

test('no two strings share a key', async () => {
  const keys = (await readStrings(elements)).map(([key]) => key);
  expect(keys.filter((key, index) => keys.indexOf(key) !== index)).toEqual([]);
});

test('a page that imports one element gets the types of its events', () => {
  const tsc = ['node_modules/typescript/bin/tsc', '--ignoreConfig', '--module', 'nodenext', '--listFilesOnly'];
  const files = execFileSync(process.execPath, [...tsc, 'dist/elements/components/tools-popover/index.d.ts']);
  expect(String(files)).toContain('dist/elements/events.d.ts');
});

test("an element's string keys reach the types of a page that imports it", () => {
  const withStrings = elements.filter(({ tagName }) => existsSync(`elements/components/${tagName}/strings.ts`));
  const unreached = withStrings.filter(
    ({ tagName }) => !readFileSync(`dist/elements/components/${tagName}/index.d.ts`, 'utf8').includes('./strings.js'),
  );
  expect(unreached.map(({ tagName }) => tagName)).toEqual([]);
});
