// Builds what the gateway serves (elements.js, the chunks that it loads later, the console), and the elements' types.

import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { transformSync } from 'esbuild';
import { build } from 'rolldown';
import { frameworkTypes } from './elements/framework-types.mjs';
import { createManifest, elementsOf } from './elements/manifest.mjs';
import { noteLibraries } from './notices.mjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

/** A minifier leaves template literals alone, and the styles are a third of the picker. */
const minifyTemplates = {
  name: 'minify-templates',
  transform(code, id) {
    if (!id.endsWith('.ts')) return null;
    const minified = code.replace(/\bcss`([^`$\\]*)`/g, (_, styles) => {
      return `css\`${transformSync(styles, { loader: 'css', minify: true }).code.trim().replaceAll('\\', '\\\\')}\``;
    });
    // Indentation inside an html template is part of a string; elsewhere it goes anyway.
    return /\bhtml`/.test(code) ? minified.replace(/\n[ ]+/g, '\n') : minified;
  },
};

function bundle(input, options) {
  return build({
    input,
    platform: 'browser',
    plugins: [minifyTemplates, noteLibraries],
    transform: { target: 'es2022' },
    ...options,
    output: {
      dir: 'dist/browser',
      minify: true,
      comments: { legal: false },
      chunkFileNames: 'elements/[name]-[hash].js',
    },
  });
}

// Code that later chunks share stays in the entry, so that the picker is a single request.
await bundle({ elements: 'elements/browser.ts' }, { preserveEntrySignatures: 'allow-extension' });
await bundle({ 'elements/local-store': 'elements/state/local-store.ts' });
await bundle(
  { 'elements/page': 'elements/page/index.ts' },
  { preserveEntrySignatures: 'allow-extension', checks: { ineffectiveDynamicImport: false } },
);
await bundle({ 'elements/console': 'elements/console/console.ts' });
copyFileSync('elements/console/index.html', 'dist/browser/index.html');
copyFileSync('elements/console/console.css', 'dist/browser/elements/console.css');

const manifest = createManifest();
writeFileSync('dist/custom-elements.json', JSON.stringify(manifest));
mkdirSync('dist/elements/frameworks', { recursive: true });
for (const [framework, types] of Object.entries(frameworkTypes(elementsOf(manifest)))) {
  writeFileSync(`dist/elements/frameworks/${framework}.d.ts`, types);
  writeFileSync(`dist/elements/frameworks/${framework}.js`, 'export {};\n');
}
