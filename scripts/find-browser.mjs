// Finds a Chromium for the tests and the benchmark.
import { accessSync, constants, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join } from 'node:path';

const SETTINGS = ['TOOLBAY_BROWSER', 'CHROME_PATH'];
const COMMANDS = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome', 'microsoft-edge'];

function isProgram(path) {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The first of these commands that is on PATH. */
export function findOnPath(commands) {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  const suffix = process.platform === 'win32' ? '.exe' : '';
  return commands.flatMap((command) => folders.map((folder) => join(folder, command + suffix))).find(isProgram);
}

function usualPlaces() {
  if (process.platform === 'darwin') {
    return ['Chromium', 'Google Chrome', 'Microsoft Edge'].map(
      (name) => `/Applications/${name}.app/Contents/MacOS/${name}`,
    );
  }
  if (process.platform !== 'win32') return [];
  const roots = ['LOCALAPPDATA', 'PROGRAMFILES', 'PROGRAMFILES(X86)'].map((name) => process.env[name]).filter(Boolean);
  const programs = ['Google/Chrome/Application/chrome.exe', 'Microsoft/Edge/Application/msedge.exe'];
  return programs.flatMap((program) => roots.map((root) => join(root, program)));
}

function playwrightsOwn() {
  try {
    const path = createRequire(import.meta.url)('playwright').chromium.executablePath();
    return isProgram(path) ? path : undefined;
  } catch {
    return undefined;
  }
}

/** The browser's path, or undefined when there is none. Throws when a setting names a program that is not there. */
export function findBrowser() {
  const setting = SETTINGS.find((name) => process.env[name]);
  if (!setting) return findOnPath(COMMANDS) ?? usualPlaces().find(isProgram) ?? playwrightsOwn();
  const value = process.env[setting];
  const path = isProgram(value) ? value : findOnPath([value]);
  if (!path) throw new Error(`${setting} is "${value}", which is not a program. Correct it, or unset it.`);
  return path;
}

/** Chromium's headless shell where there is one: it loads no extensions, and opens a page in a quarter of the time. */
export function findLightBrowser() {
  return (!SETTINGS.some((name) => process.env[name]) && findOnPath(['chromium-headless-shell'])) || findBrowser();
}
