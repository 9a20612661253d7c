// The extension's files, made from the package's own build.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';
import { noteLibraries } from '../../../scripts/notices.mjs';

export const source = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
export const { version } = JSON.parse(readFileSync(source('../../package.json'), 'utf8'));

function bundle(input, file, format, options) {
  return build({
    input: source(input),
    plugins: [noteLibraries],
    output: { file, format, minify: true, codeSplitting: false, comments: { legal: false } },
    ...options,
  });
}

export function bundleServer(folder) {
  const transform = { define: { VERSION: JSON.stringify(version) } };
  return bundle('server/main.ts', join(folder, 'server.mjs'), 'esm', { platform: 'node', transform });
}

export function bundleHost(folder) {
  return bundle('host/main.ts', join(folder, 'extension.cjs'), 'cjs', {
    platform: 'node',
    external: ['vscode'],
    // jsonc-parser's `main` requires its parts in a way that no bundler follows.
    resolve: { mainFields: ['module', 'main'] },
    treeshake: { moduleSideEffects: false },
  });
}

export function bundleBridge(folder) {
  const options = { platform: 'browser', treeshake: { moduleSideEffects: false } };
  return bundle('pages/bridge.ts', join(folder, 'media/bridge/bridge.js'), 'iife', options);
}

export async function bundlePage(folder, name) {
  const vite = await import('vite');
  await vite.build({
    configFile: false,
    root: source(`pages/${name}`),
    base: './',
    logLevel: 'warn',
    plugins: [noteLibraries],
    build: { outDir: join(folder, 'media', name), emptyOutDir: true, modulePreload: false },
  });
}
