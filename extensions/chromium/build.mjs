// Builds the unpacked extension from the package's own build, into dist/ here or into the folder that is named.
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';
import { noteLibraries, writeNotices } from '../../scripts/notices.mjs';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const readJson = (path) => JSON.parse(readFileSync(here(path), 'utf8'));
const dir = resolve(process.argv[2] ?? here('dist'));
if (!process.argv[2]) rmSync(dir, { recursive: true, force: true });

const PAGES = ['popup', 'panel', 'options'];
const SCRIPTS = { worker: 'worker/main.ts', content: 'content/main.ts', webmcp: 'content/webmcp.ts' };

function bundle(input, output, treeshake) {
  return build({
    input,
    platform: 'browser',
    plugins: [noteLibraries],
    treeshake,
    // Otherwise only a warning, and an extension that loads and does nothing.
    onLog: (level, log, handle) => handle(log.code === 'UNRESOLVED_IMPORT' ? 'error' : level, log),
    output: { dir, minify: true, comments: { legal: false }, ...output },
  });
}

await Promise.all([
  // Neither a service worker nor an injected script may import, so each is one file with only what it uses.
  ...Object.entries(SCRIPTS).map(([name, path]) =>
    bundle({ [name]: here(path) }, { format: 'iife', codeSplitting: false }, { moduleSideEffects: false }),
  ),
  bundle(Object.fromEntries(PAGES.map((page) => [page, here(`ui/${page}.ts`)])), {
    chunkFileNames: 'chunks/[name]-[hash].js',
  }),
]);
for (const file of [...PAGES.map((page) => `${page}.html`), 'pages.css']) cpSync(here(`ui/${file}`), join(dir, file));
cpSync(here('icons'), join(dir, 'icons'), { recursive: true });
const { version } = readJson('../../package.json');
writeFileSync(join(dir, 'manifest.json'), JSON.stringify({ ...readJson('manifest.json'), version }, null, 2));
writeNotices(join(dir, 'third-party-notices.txt'));
console.log(`The unpacked extension is in ${dir}`);
