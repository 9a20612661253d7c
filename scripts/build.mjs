// Builds dist/: modules and types for the package's exports, and the bundles that the gateway serves.
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
if (process.argv.includes('--clean')) rmSync('dist', { recursive: true, force: true });

const typescript = dirname(createRequire(import.meta.url).resolve('typescript/package.json'));
// `npm run types` checks; this only emits.
execFileSync(process.execPath, [join(typescript, 'bin/tsc'), '--noCheck'], { stdio: 'inherit' });

if (existsSync('gateway/store/migrations')) {
  cpSync('gateway/store/migrations', 'dist/gateway/store/migrations', { recursive: true });
}
if (existsSync('dist/gateway/cli/main.js')) chmodSync('dist/gateway/cli/main.js', 0o755);
if (existsSync('scripts/build-browser.mjs')) await import('./build-browser.mjs');
