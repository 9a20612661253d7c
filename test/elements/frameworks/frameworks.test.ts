import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { build } from 'esbuild';
import type { Browser } from 'playwright';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { compileScript, parse } from 'vue/compiler-sfc';
import { launch, startSite, visit } from '../pages.js';

const HERE = import.meta.dirname;

function vueApp(): string {
  const templateOptions = { compilerOptions: { isCustomElement: (tag: string) => tag.includes('-') } };
  const { descriptor } = parse(readFileSync(`${HERE}/vue-app.vue`, 'utf8'), {
    templateParseOptions: templateOptions.compilerOptions,
  });
  const { content } = compileScript(descriptor, {
    id: 'app',
    inlineTemplate: true,
    genDefaultAs: 'App',
    templateOptions,
  });
  return `${content}\nimport { createApp } from 'vue';\ncreateApp(App).mount(document.body);`;
}

const APPS = { React: () => readFileSync(`${HERE}/react-app.tsx`, 'utf8'), Vue: vueApp };

vi.setConfig({ testTimeout: 180_000 });

let browser: Browser;
let site: Awaited<ReturnType<typeof startSite>>;
beforeAll(async () => {
  [browser, site] = await Promise.all([launch(), startSite()]);
});
afterAll(() => Promise.all([browser?.close(), site?.close()]));

test.for(Object.entries(APPS))('a %s app passes properties, hears events and cancels them', async ([name, source]) => {
  const { outputFiles } = await build({
    stdin: { contents: source(), loader: 'tsx', resolveDir: HERE },
    bundle: true,
    format: 'esm',
    jsx: 'automatic',
    write: false,
  });
  const script = site.put(`/${name}.js`, outputFiles[0].text);
  const { page, errors } = await visit(
    browser,
    site.put(`/${name}`, `<body><script type="module" src="${script}"></script>`),
  );
  await page.getByText('2 in the app').waitFor();
  await page.getByRole('searchbox', { name: 'Find' }).fill('ra');
  await page.getByRole('switch', { name: 'draw' }).click();
  await page.getByRole('switch', { name: 'erase' }).click();
  await page.getByText('1 in the app').waitFor();
  expect(await page.getByRole('switch', { name: 'draw' }).isChecked()).toBe(true);
  expect(errors).toEqual([]);
});

test('the React, Vue and Svelte types accept these apps and refuse their mistakes', () => {
  const { stdout, stderr, status } = spawnSync(process.execPath, ['vue-tsc.cjs'], { cwd: HERE, encoding: 'utf8' });
  expect({ output: stdout + stderr, status }).toEqual({ output: '', status: 0 });
});
