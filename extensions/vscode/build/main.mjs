// Builds dist/toolbay.vsix, and beside it the unpacked extension.
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeNotices } from '../../../scripts/notices.mjs';
import { bundleBridge, bundleHost, bundlePage, bundleServer, source, version } from './bundles.mjs';
import { packVsix } from './vsix.mjs';

// Vite would otherwise use the shell's NODE_ENV, and bundle Lit's development build.
process.env.NODE_ENV = 'production';

const folder = source('dist/extension');
rmSync(source('dist'), { recursive: true, force: true });
await Promise.all([
  bundleServer(folder),
  bundleHost(folder),
  bundleBridge(folder),
  bundlePage(folder, 'picker'),
  bundlePage(folder, 'viewer'),
]);

// The source is not named package.json, which would stop `toolbay/…` from resolving to the package around it.
const manifest = { ...JSON.parse(readFileSync(source('manifest.json'), 'utf8')), version };
writeFileSync(join(folder, 'package.json'), JSON.stringify(manifest, null, 2));
for (const path of ['icons', 'README.md']) cpSync(source(path), join(folder, path), { recursive: true });
writeNotices(join(folder, 'third-party-notices.txt'));

const vsix = source('dist/toolbay.vsix');
writeFileSync(vsix, packVsix(folder, manifest));
console.log(`The extension is in ${vsix}`);
