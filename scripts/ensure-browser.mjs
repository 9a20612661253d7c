// Installs a Chromium for the tests when the machine has none.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { findBrowser } from './find-browser.mjs';

function run(command, ...args) {
  execFileSync(command, args, { stdio: 'inherit', env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } });
}

// Not its descendants: Ubuntu's `chromium` package is only a pointer to a snap.
const isDebian = existsSync('/etc/os-release') && /^ID=debian$/m.test(readFileSync('/etc/os-release', 'utf8'));
const isRoot = process.getuid?.() === 0;

if (!findBrowser()) {
  if (isDebian && isRoot) {
    console.log("No browser found: installing Debian's Chromium.");
    run('apt-get', 'update');
    run(
      'apt-get',
      'install',
      '--yes',
      '--no-install-recommends',
      'chromium',
      'chromium-headless-shell',
      'fonts-liberation',
    );
  } else {
    console.log("No browser found: installing Playwright's Chromium.");
    const playwright = dirname(createRequire(import.meta.url).resolve('playwright/package.json'));
    run(process.execPath, join(playwright, 'cli.js'), 'install', ...(isRoot ? ['--with-deps'] : []), 'chromium');
  }
}

const browser = findBrowser();
if (!browser) {
  console.error('No browser could be installed. Set TOOLBAY_BROWSER to the path of a Chromium or Chrome.');
  process.exit(1);
}
console.log(`Testing with ${browser}`);
