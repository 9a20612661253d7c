// The element tests in a stock Firefox, over WebDriver BiDi. Playwright can drive only its own build.
import { chromeLauncher } from '@web/test-runner';
import puppeteer from 'puppeteer-core';
import { findOnPath } from '../../scripts/find-browser.mjs';
import config from '../../web-test-runner.config.mjs';

const executablePath = process.env.TOOLBAY_FIREFOX ?? findOnPath(['firefox-esr', 'firefox']);
if (!executablePath) throw new Error('There is no Firefox. Install firefox-esr, or set TOOLBAY_FIREFOX to its path.');

const firefox = chromeLauncher({ puppeteer, launchOptions: { browser: 'firefox', executablePath, args: [] } });

export default {
  ...config,
  // Only one of its tabs has the keyboard.
  concurrency: 1,
  browsers: [Object.assign(firefox, { name: 'Firefox' })],
};
