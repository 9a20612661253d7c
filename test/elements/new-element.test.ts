// Adds the guide's example element to a copy of the project, builds the copy, and looks for it everywhere.
import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import type { Browser } from 'playwright';
import { build } from 'rolldown';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { launch, startSite, visit } from './pages.js';

/** The guide's code blocks that begin with the path of an element's file. */
const EXAMPLE = [
  ...readFileSync('docs/extending.md', 'utf8').matchAll(/```ts\n\/\/ (elements\/components\/\S+)\n(.*?)```/gs),
];

const copy = mkdtempSync(join(tmpdir(), 'toolbay-new-element-'));
let browser: Browser;
let site: Awaited<ReturnType<typeof startSite>>;

function write(path: string, text: string): void {
  mkdirSync(dirname(join(copy, path)), { recursive: true });
  writeFileSync(join(copy, path), text);
}

async function node(...args: string[]): Promise<string> {
  return (await promisify(execFile)(process.execPath, args, { cwd: copy })).stdout;
}
const evaluate = (program: string) => node('--input-type=module', '-e', program);

/** Opens a page that has the copy's bundles under /bay/. */
async function open(body: string) {
  const context = await browser.newContext();
  await context.route('**/bay/**', (route) =>
    route.fulfill({ path: join(copy, 'dist/browser', route.request().url().split('/bay/')[1]) }),
  );
  return visit(context, site.put('/page', body));
}

beforeAll(async () => {
  for (const path of ['core', 'gateway', 'elements', 'scripts', 'demo/gallery', 'package.json', 'tsconfig.json']) {
    cpSync(path, join(copy, path), { recursive: true });
  }
  symlinkSync(resolve('node_modules'), join(copy, 'node_modules'), 'junction');
  for (const [, path, text] of EXAMPLE) write(path, text);
  await node('scripts/build.mjs');
  [browser, site] = await Promise.all([launch(), startSite()]);
});
afterAll(async () => {
  await Promise.all([browser?.close(), site?.close()]);
  rmSync(copy, { recursive: true, force: true });
});

test("it loads when it first appears, works, and is out of the page tools' reach", async () => {
  expect(readFileSync(join(copy, 'dist/browser/elements.js'), 'utf8')).not.toContain('Tools on:');
  const { page, errors } = await open(`<p>Public text</p><enabled-count></enabled-count>
    <script type="module">
      import '/bay/elements.js';
      import { createLocalStore } from '/bay/elements/local-store.js';
      document.querySelector('enabled-count').store = createLocalStore({ tools: [{ name: 'a' }, { name: 'b' }] });
    </script>`);
  await page.getByText('Tools on: 2').waitFor();
  const read = JSON.stringify(
    await page.evaluate("import('/bay/elements/page.js').then((tools) => tools.readPageContent.run({}, {}))"),
  );
  expect(read).toContain('Public text');
  expect(read).not.toContain('Tools on');
  expect(errors).toEqual([]);
});

test('the package exports it, alone and with the others', async () => {
  const printed = await evaluate(`import { EnabledCount } from 'toolbay/elements/enabled-count';
    import * as all from 'toolbay/elements';
    console.log(all.EnabledCount === EnabledCount);`);
  expect(printed.trim()).toBe('true');
});

test('TypeScript, React, Vue and Svelte know its properties', async () => {
  write(
    'app.ts',
    `import type {} from 'toolbay/elements/react';
    import type {} from 'toolbay/elements/svelte';
    import type {} from 'toolbay/elements/vue';
    import type { JSX } from 'react';
    import type { SvelteHTMLElements } from 'svelte/elements';
    import type { GlobalComponents } from 'vue';
    type Labels = [
      HTMLElementTagNameMap['enabled-count']['label'],
      JSX.IntrinsicElements['enabled-count']['label'],
      InstanceType<GlobalComponents['enabled-count']>['$props']['label'],
      SvelteHTMLElements['enabled-count']['label'],
    ];
    type IsText<Type> = 0 extends 1 & Type ? false : NonNullable<Type> extends string ? true : false;
    export const areText: [IsText<Labels[0]>, IsText<Labels[1]>, IsText<Labels[2]>, IsText<Labels[3]>] = [true, true, true, true];`,
  );
  const options = ['--ignoreConfig', '--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext'];
  const errors = await node('node_modules/typescript/bin/tsc', ...options, 'app.ts').catch(
    (error) => error.stdout || error.message,
  );
  expect(errors).toBe('');
});

test('the manifest and the reference describe it', async () => {
  const { modules } = JSON.parse(readFileSync(join(copy, 'dist/custom-elements.json'), 'utf8'));
  expect(modules.flatMap(({ declarations }) => declarations)).toContainEqual(
    expect.objectContaining({ tagName: 'enabled-count', description: "How many of the user's tools are on." }),
  );
  const reference = await evaluate(`import { createReference } from './scripts/elements/reference.mjs';
    console.log(await createReference());`);
  expect(reference).toContain("## `<enabled-count>`\n\nHow many of the user's tools are on.");
  expect(reference).toContain('| `label` | `label` | `string` | The text before the number. |');
});

test('the gallery has a section for it', async () => {
  await build({
    input: join(copy, 'demo/gallery/sections.ts'),
    platform: 'browser',
    logLevel: 'silent',
    output: { dir: join(copy, 'dist/browser/gallery') },
  });
  const { page } = await open('');
  expect(
    await page.evaluate("import('/bay/gallery/sections.js').then(({ SECTIONS }) => SECTIONS.at(-1))"),
  ).toMatchObject({
    title: '<enabled-count>',
    states: [{ markup: expect.stringContaining('<enabled-count></enabled-count>') }],
  });
});

test.each([
  ['Counter', 'elements/components/Counter is not named after a tag.'],
  ['half-done', 'elements/components/half-done has no half-done.ts.'],
])('the build says why the folder %s is not an element', async (folder, message) => {
  write(`elements/components/${folder}/index.ts`, '');
  onTestFinished(() => rmSync(join(copy, 'elements/components', folder), { recursive: true }));
  await expect(node('scripts/build.mjs')).rejects.toThrow(message);
});
