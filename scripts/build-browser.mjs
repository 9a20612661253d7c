// Builds what the gateway serves (elements.js, the chunks that it loads later, the console), and the elements' types.

import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';
import { frameworkTypes } from './elements/framework-types.mjs';
import { createManifest, elementsOf } from './elements/manifest.mjs';
import { inlineProperties, minifyTemplates } from './elements/shrink.mjs';
import { noteLibraries } from './notices.mjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

function bundle(input, options, plugins = []) {
  return build({
    input,
    platform: 'browser',
    plugins: [minifyTemplates, inlineProperties, noteLibraries, ...plugins],
    transform: { target: 'es2022' },
    ...options,
    output: {
      dir: 'dist/browser',
      minify: true,
      comments: false,
      // The picker holds ten of these names, and every byte of it counts.
      chunkFileNames: 'elements/[hash].js',
    },
  });
}

// Code that later chunks share stays in the entry, so that the picker is a single request.
// <tool-agent> takes its host from the agent's own bundle, which is beside its chunk, so the picker exports nothing for it.
const agentBundle = {
  name: 'agent-bundle',
  resolveId: (id) => (id.endsWith('/agent/index.js') ? { id: './agent.js', external: 'absolute' } : null),
};
await bundle({ elements: 'elements/browser.ts' }, { preserveEntrySignatures: 'allow-extension' }, [agentBundle]);
await bundle({ 'elements/local-store': 'elements/state/local-store.ts' });
await bundle(
  { 'elements/page': 'elements/page/index.ts' },
  { preserveEntrySignatures: 'allow-extension', checks: { ineffectiveDynamicImport: false } },
);
await bundle(
  { 'elements/agent': 'elements/agent/index.ts' },
  { preserveEntrySignatures: 'allow-extension', checks: { ineffectiveDynamicImport: false } },
);
await bundle({ 'elements/console': 'elements/console/console.ts' });
await bundle({ 'elements/view-page': 'elements/view-page/view-page.ts' });
await bundle({ 'elements/view-worker': 'elements/view-page/view-worker.ts' });
copyFileSync('elements/view-page/view.html', 'dist/browser/view.html');
copyFileSync('elements/view-page/view-page.css', 'dist/browser/elements/view-page.css');
copyFileSync('elements/console/index.html', 'dist/browser/index.html');
copyFileSync('elements/console/console.css', 'dist/browser/elements/console.css');

const manifest = createManifest();
writeFileSync('dist/custom-elements.json', JSON.stringify(manifest));
mkdirSync('dist/elements/frameworks', { recursive: true });
for (const [framework, types] of Object.entries(frameworkTypes(elementsOf(manifest)))) {
  writeFileSync(`dist/elements/frameworks/${framework}.d.ts`, types);
  writeFileSync(`dist/elements/frameworks/${framework}.js`, 'export {};\n');
}
