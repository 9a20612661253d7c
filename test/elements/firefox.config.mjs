// The element tests in a stock Firefox, over WebDriver BiDi. Playwright can drive only its own build.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromeLauncher } from '@web/test-runner';
import puppeteer from 'puppeteer-core';
import { findOnPath } from '../../scripts/find-browser.mjs';
import config from '../../web-test-runner.config.mjs';

const executablePath = process.env.TOOLBAY_FIREFOX ?? findOnPath(['firefox-esr', 'firefox']);
if (!executablePath) throw new Error('There is no Firefox. Install firefox-esr, or set TOOLBAY_FIREFOX to its path.');

const downloads = mkdtempSync(join(tmpdir(), 'toolbay-downloads-'));
process.on('exit', () => rmSync(downloads, { recursive: true, force: true }));
const extraPrefsFirefox = {
  'browser.download.folderList': 2,
  'browser.download.dir': downloads,
  // That panel would take the keyboard from every later test.
  'browser.download.alwaysOpenPanel': false,
  'browser.download.panel.shown': true,
  // A spare process for each new tab is only work here.
  'dom.ipc.processPrelaunch.enabled': false,
};
const launchOptions = { browser: 'firefox', executablePath, args: [], extraPrefsFirefox };
const firefox = chromeLauncher({ puppeteer, launchOptions });

export default {
  ...config,
  // Only one of its tabs has the keyboard.
  concurrency: 1,
  browsers: [Object.assign(firefox, { name: 'Firefox' })],
};
