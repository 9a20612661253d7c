// The VSIX, installed in a real editor and driven by an official MCP client. Each test goes on from the last.
import { execFile } from 'node:child_process';
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { parse } from 'jsonc-parser';
import type { Browser, BrowserContext, Frame, Page } from 'playwright';
import { createClient } from 'toolbay/client';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { SharedFolder } from '../../extensions/vscode/shared-folder.js';
import { createTool, signToken } from '../../gateway/index.js';
import { launchBrowser } from '../e2e/browser.js';
import { SECRET, startGateway } from '../support/gateway.js';
import { type Agent, startAgent } from './agent.js';
import { type Editor, prepareEditor } from './editor.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
// A window alone can take a minute to open on a busy machine.
const HUNG_MS = 180_000;
const MINE = '{\n\t// My own servers\n\t"servers": {\n\t\t"mine": { "command": "my-server" } // keep me\n\t}\n}\n';
const ADDED_TOOL = `createWebTool({ name: 'web_title', description: 'Gives the title.', handler: () => document.title })`;

const home = realpathSync(mkdtempSync(join(tmpdir(), 'toolbay-')));
const [first, second] = ['first', 'second'].map((name) => join(home, name));
let editor: Editor;
let running: Awaited<ReturnType<Editor['start']>>;
let browser: Browser;
let context: BrowserContext;
let page: Page;
let agent: Agent;
let shared: SharedFolder;
let mcpJson: string;

/** Builds from a copy of the source in which one list has one more tool, and nothing else differs. */
async function buildWithAddedTool(): Promise<string> {
  const copy = join(home, 'source');
  for (const path of ['package.json', 'tsconfig.json', 'scripts/notices.mjs', 'extensions/vscode']) {
    cpSync(join(ROOT, path), join(copy, path), { recursive: true });
  }
  for (const path of ['node_modules', 'dist']) symlinkSync(join(ROOT, path), join(copy, path));
  const tools = join(copy, 'extensions/vscode/tools.ts');
  writeFileSync(tools, readFileSync(tools, 'utf8').replace(/PAGE_TOOLS.* = \[/, `$&${ADDED_TOOL},`));
  await promisify(execFile)(process.execPath, [join(copy, 'extensions/vscode/build/main.mjs')]);
  return join(copy, 'extensions/vscode/dist/toolbay.vsix');
}

async function openWindow(folder: string): Promise<Page> {
  const window = await context.newPage();
  await window.goto(`${running.url}/?folder=${folder}`);
  const isActive = () => shared.findWindows().some(({ folders }) => folders.includes(folder));
  await vi.waitUntil(isActive, { timeout: HUNG_MS });
  return window;
}

function startRegisteredAgent(cwd: string) {
  const { command, args, env } = parse(readFileSync(mcpJson, 'utf8')).servers['toolbay-viewer'];
  return startAgent({ command, args, env, cwd });
}

/** The webview that shows this text. */
async function webviewWith(window: Page, text: string): Promise<Frame> {
  let found: Frame;
  const search = async () => {
    for (const frame of window.frames().filter((each) => each.parentFrame()?.parentFrame())) {
      if (
        await frame
          .getByText(text)
          .first()
          .isVisible()
          .catch(() => false)
      )
        found = frame;
    }
    return found !== undefined;
  };
  await expect.poll(search, { message: `a webview with "${text}"`, timeout: 50_000 }).toBe(true);
  return found;
}

const choose = (window: Page, name: string) => window.getByRole('option', { name }).first().click();

/** An editor that is still starting moves the focus, which closes the palette. A user would open it again. */
async function runCommand(window: Page, title: string): Promise<void> {
  const input = window.locator('.quick-input-box input');
  const option = window.getByRole('option', { name: title }).first();
  const step = { timeout: 10_000 };
  const attempt = async () => {
    if (!(await input.isVisible())) await window.locator('.command-center').click(step);
    await input.fill('>', step);
    await input.fill(`>${title}`, step);
    await option.click(step);
  };
  await vi.waitFor(attempt, { timeout: 100_000 });
}

const tab = (window: Page, name: string) => window.locator('.tabs-container').getByRole('tab', { name });

beforeAll(async () => {
  editor = prepareEditor(home);
  shared = new SharedFolder(join(editor.user, 'globalStorage', 'toolbay.toolbay'));
  mcpJson = join(editor.user, 'mcp.json');
  writeFileSync(mcpJson, MINE.replace('"my-server"', '"my-server" "args": []'));
  for (const folder of [first, second]) mkdirSync(folder);
  await editor.install(await buildWithAddedTool());
  running = await editor.start();
  browser = await launchBrowser(
    '--disable-gpu',
    '--disable-software-rasterizer',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  );
  context = await browser.newContext({ viewport: { width: 1200, height: 600 } });
  context.setDefaultTimeout(HUNG_MS);
  page = await openWindow(first);
}, HUNG_MS);

afterAll(async () => {
  await agent?.close();
  await browser?.close();
  await running?.stop();
  rmSync(home, { recursive: true, force: true, maxRetries: 5 });
});

test('an mcp.json that cannot be parsed is left alone with a message, and is added to once it is corrected', async () => {
  // A toast goes by itself, but the list of notifications keeps it.
  const bell = page.locator('[id="status.notifications"]');
  const list = page.locator('.notifications-center');
  const readList = async () => {
    if (!(await list.isVisible())) await bell.click({ timeout: 10_000 });
    return list.allTextContents().then(String);
  };
  await expect.poll(readList, { timeout: 90_000, interval: 1000 }).toContain('line 4, column 36: comma expected');
  await runCommand(page, 'Notifications: Clear All Notifications');
  expect(readFileSync(mcpJson, 'utf8')).toBe(MINE.replace('"my-server"', '"my-server" "args": []'));

  writeFileSync(mcpJson, MINE);
  await runCommand(page, 'Toolbay: Register Server in mcp.json');
  await expect.poll(() => readFileSync(mcpJson, 'utf8')).toContain('toolbay-viewer');
  expect(readFileSync(mcpJson, 'utf8').replace(/\n\t\t"toolbay-viewer".*?\n\t\t\},/s, '')).toBe(MINE);
});

test('an agent opens the viewer, navigates, types, clicks, scrolls, reads and closes it', async () => {
  agent = await startRegisteredAgent(first);
  await expect(agent.call('web_read')).rejects.toThrow('Call web_open first');
  expect(await agent.call('web_open')).toBe('Opened the viewer.');
  expect(await agent.call('web_read')).toContain('A page that your agent can work');
  const viewer = await webviewWith(page, 'A page that your agent can work');

  expect(await agent.call('web_navigate', { route: '/notes' })).toContain('No notes yet');
  expect(await agent.call('web_read')).toMatch(/^Page: "Notes" viewer:#\/notes\n/);
  await agent.call('web_input', { field: 'New note', value: '<b>Water</b> the ferns' });
  await agent.call('web_click', { text: 'Add' });
  expect(await viewer.locator('li span').allTextContents()).toEqual(['<b>Water</b> the ferns']);
  await expect(agent.call('web_click', { text: 'Publish' })).rejects.toThrow('No visible control matches');

  await agent.call('web_click', { text: 'Tools' });
  expect(await viewer.evaluate(() => [location.hash, scrollY])).toEqual(['#/tools', 0]);
  await agent.call('web_scroll', { direction: 'bottom' });
  expect(await viewer.evaluate(() => scrollY)).toBeGreaterThan(0);

  expect(await agent.call('web_close')).toBe('Closed the viewer.');
  await tab(page, 'Web Viewer').waitFor({ state: 'detached' });
});

test('a tool that was added to the list alone runs in the page, even while the viewer is behind another tab', async () => {
  await agent.call('web_open');
  await agent.call('web_navigate', { route: '/notes' });
  await tab(page, 'Web Viewer').click();
  await runCommand(page, 'File: New Untitled Text File');
  await tab(page, 'Untitled').waitFor();
  await expect.poll(() => tab(page, 'Web Viewer').getAttribute('aria-selected')).toBe('false');
  expect(await agent.call('web_read')).toContain('No notes yet');
  expect(await agent.call('web_title')).toBe('Notes');
  await expect.poll(() => tab(page, 'Web Viewer').getAttribute('aria-selected')).toBe('true');
});

test('a tool switched off in the picker leaves the list and is refused', async () => {
  await page.locator('.activitybar').getByRole('tab', { name: 'Toolbay' }).click();
  const picker = await webviewWith(page, '8 of 8');
  await picker.getByRole('button', { name: /^Viewer/ }).click();
  await picker.getByRole('switch', { name: 'Click in the view' }).click();
  await expect.poll(agent.names).not.toContain('web_click');
  await expect.poll(() => agent.listChanges).toBeGreaterThan(0);
  await expect(agent.call('web_click', { text: 'Add' })).rejects.toThrow('web_click is switched off');
});

test("a gateway's picker works beside it, with a token", async () => {
  const forecast = createTool({ name: 'forecast', description: 'The weather.', category: 'Sky', handler: () => 'Sun' });
  const gateway = await startGateway({ auth: { secret: SECRET }, tools: [forecast] });
  onTestFinished(gateway.close);
  const token = await signToken({ secret: SECRET, user: 'ada' });
  editor.configureMachine({ 'toolbay.gateway': gateway.url });
  await webviewWith(page, 'The gateway needs a token');
  await runCommand(page, 'Toolbay: Set Gateway Token');
  await page.locator('.quick-input-box input[type=password]').fill(token);
  await page.keyboard.press('Enter');
  const picker = await webviewWith(page, 'Sky');
  await picker.getByRole('checkbox', { name: 'All Sky tools' }).click();
  await expect.poll(async () => (await createClient({ gateway: gateway.url, token }).listTools()).enabled).toBe(0);
});

test("the editor's own MCP client starts the server and finds the tools that are on", async () => {
  await runCommand(page, 'MCP: List Servers');
  await choose(page, 'toolbay-viewer');
  await choose(page, 'Start Server');
  await page.locator('.view-line', { hasText: 'Discovered 7 tools' }).waitFor();
});

test(
  'a second window has the next port, its own settings and its own agent, and registers a changed path',
  async () => {
    mkdirSync(join(second, '.vscode'));
    mkdirSync(join(second, 'site'));
    const settings = { title: 'My App', viewType: 'my.app', mediaFolder: 'site' };
    const keyed = Object.entries(settings).map(([key, value]) => [`toolbay.viewer.${key}`, value]);
    writeFileSync(join(second, '.vscode/settings.json'), JSON.stringify(Object.fromEntries(keyed)));
    writeFileSync(join(second, 'site/index.html'), '<h1>Loading</h1><script type="module" src="/app.js"></script>');
    writeFileSync(
      join(second, 'site/app.js'),
      `document.querySelector('h1').textContent = 'My own page';
     toolbay.registerWebHandler('navigate', ({ route }) => 'My router took ' + route);`,
    );
    // The key works only while a panel of that view type is the active one.
    const binding = {
      key: 'f7',
      command: 'workbench.action.closeActiveEditor',
      when: "activeWebviewPanelId == 'my.app'",
    };
    writeFileSync(join(editor.user, 'keybindings.json'), JSON.stringify([binding]));
    const registered = readFileSync(mcpJson, 'utf8');
    writeFileSync(mcpJson, registered.replace('server.mjs', 'older.mjs'));
    shared.write('registered.json', { ...shared.read('registered.json'), server: 'older.mjs' });

    const other = await openWindow(second);
    await expect.poll(() => readFileSync(mcpJson, 'utf8')).toBe(registered);
    const [one, two] = [first, second].map((folder) =>
      shared.findWindows().find(({ folders }) => folders[0] === folder),
    );
    expect(one.port).toBeGreaterThanOrEqual(54_321);
    expect(two.port).toBeGreaterThanOrEqual(54_321);
    expect(two.port).not.toBe(one.port);

    const otherAgent = await startRegisteredAgent(second);
    onTestFinished(otherAgent.close);
    await otherAgent.call('web_open');
    expect(await otherAgent.call('web_read')).toContain('My own page');
    expect(await otherAgent.call('web_navigate', { route: '/a' })).toBe('My router took /a');
    await expect(otherAgent.call('web_click', { text: 'My own page' })).rejects.toThrow('switched off');
    expect(await agent.call('web_read')).toContain('No notes yet');

    await tab(other, 'My App').click();
    await other.keyboard.press('F7');
    await tab(other, 'My App').waitFor({ state: 'detached' });
    await expect.poll(() => otherAgent.call('web_read').catch(String)).toContain('not open');
  },
  HUNG_MS,
);
