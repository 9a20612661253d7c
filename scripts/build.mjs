// Builds dist/: modules and types for the package's exports, and the bundles that the gateway serves.
import { execFileSync } from 'node:child_process';
import { chmodSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, isAbsolute, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';
import { writeTagLists } from './elements/tags.mjs';
import { noteLibraries, writeNotices } from './notices.mjs';
import { writeWireSchemas } from './wire-schemas.mjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
if (process.argv.includes('--clean')) rmSync('dist', { recursive: true, force: true });

writeTagLists();

const typescript = dirname(createRequire(import.meta.url).resolve('typescript/package.json'));
// `npm run types` checks; this only emits.
execFileSync(process.execPath, [join(typescript, 'bin/tsc'), '--noCheck'], { stdio: 'inherit' });
await import('./option-types.mjs');
writeWireSchemas();

// Node spends about a millisecond on each module, so the command line's are joined, with those of the libraries that
// every start needs. Those that check tokens or parse HTTP stay outside, where their fixes reach users directly.
const COMMAND_LINE = 'dist/gateway/cli';
rmSync(COMMAND_LINE, { recursive: true, force: true });
await build({
  input: 'gateway/cli/main.ts',
  platform: 'node',
  external: (id) =>
    !/^(?:\.|gateway\/|drizzle-orm|hono|zod|@noble\/hashes|@exodus\/bytes|env-paths|eventsource-parser)/.test(id) &&
    !isAbsolute(id),
  plugins: [noteLibraries],
  output: { dir: COMMAND_LINE },
});
chmodSync(`${COMMAND_LINE}/main.js`, 0o755);

await import('./build-browser.mjs');
writeNotices('dist/third-party-notices.txt');
