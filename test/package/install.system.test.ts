import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { cp, mkdtemp, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { publint } from 'publint';
import { formatMessage } from 'publint/utils';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { launchBrowser, searchPicker, toolSwitch } from '../e2e/browser.js';
import { connectPinned } from '../fidelity/pinned-client.js';
import { listenOnLoopback } from '../support/servers/loopback.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const INSTALL_MS = 15 * 60_000;
const require = createRequire(import.meta.url);

let scratch: string;
let tarball: string;
let packedFiles: string[];

async function run(cwd: string, command: string, ...args: string[]): Promise<string> {
  const env = {
    ...process.env,
    npm_config_better_sqlite3_local_prebuilds: scratch,
    npm_config_prefer_offline: 'true',
    NODE_ENV: undefined,
  };
  return (await promisify(execFile)(command, args, { cwd, env, maxBuffer: 2 ** 26 })).stdout;
}

/**
 * Where better-sqlite3 cannot download its binary it compiles for minutes, and a git install does so twice. Its own
 * install script takes an archive from a folder first, so it gets the binary that this checkout already has.
 * The name holds the version and ABI: for any other, the script downloads or compiles as usual.
 */
async function offerCompiledSqlite(): Promise<void> {
  const { version } = require('better-sqlite3/package.json');
  const name = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`;
  const folder = dirname(require.resolve('better-sqlite3/package.json'));
  await run(folder, 'tar', '-czf', join(scratch, name), 'build/Release/better_sqlite3.node');
}

/** A repository of the work tree as it is now. Packing rebuilds dist/, so it must not happen under other tests. */
async function copyRepository(to: string): Promise<void> {
  const files = (await run(ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard')).split('\0');
  for (const file of files) if (file && existsSync(join(ROOT, file))) await cp(join(ROOT, file), join(to, file));
  await run(to, 'git', 'init');
  await run(to, 'git', 'add', '.');
  const settings = ['user.name=Test', 'user.email=test@example.com', 'commit.gpgsign=false'];
  await run(to, 'git', ...settings.flatMap((setting) => ['-c', setting]), 'commit', '-m', 'Snapshot');
}

beforeAll(async () => {
  scratch = await mkdtemp(join(tmpdir(), 'toolbay-package-'));
  const repository = join(scratch, 'repository');
  await Promise.all([offerCompiledSqlite(), copyRepository(repository)]);
  await symlink(join(ROOT, 'node_modules'), join(repository, 'node_modules'));
  const output = await run(repository, 'npm', 'pack', '--pack-destination', scratch);
  tarball = join(scratch, output.trim().split('\n').at(-1));
  packedFiles = (await run(scratch, 'tar', '-tzf', tarball)).trim().split('\n');
}, INSTALL_MS);
afterAll(() => rm(scratch, { recursive: true, force: true }));

test('publint finds nothing wrong with the tarball', async () => {
  const bytes = new Uint8Array(await readFile(tarball));
  const { messages, pkg } = await publint({ pack: { tarball: bytes.buffer }, level: 'warning' });
  expect(messages.map((message) => formatMessage(message, pkg))).toEqual([]);
});

test('the tarball holds the build, and no tests or demo', () => {
  expect(packedFiles).toContain('package/dist/gateway/index.d.ts');
  expect(packedFiles.filter((file) => /\.test\.|test-support|\/demo\//.test(file))).toEqual([]);
});

test("the tarball holds the ui pack's Lua, themes and bundle", async () => {
  const folders = ['lua', 'themes', 'bundle'].map((folder) => `gateway/features/ui/${folder}`);
  const files = (await run(ROOT, 'git', 'ls-files', ...folders)).trim().split('\n');
  expect(packedFiles).toEqual(expect.arrayContaining(files.map((file) => `package/${file}`)));
});

async function serve(folder: string): Promise<string> {
  const args = ['serve', '--port', '0', '--config', 'toolbay.json', '--data', 'data'];
  const child = spawn(join(folder, 'node_modules/.bin/toolbay'), args, {
    cwd: folder,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  onTestFinished(async () => {
    child.kill();
    await exited;
  });
  for await (const line of createInterface(child.stdout)) {
    const url = /^Toolbay listening on (\S+)/.exec(line)?.[1];
    if (url) return url;
  }
  throw new Error('toolbay serve ended before it listened.');
}

test.each([
  ['the tarball', () => tarball],
  ['a local git URL', () => `git+${pathToFileURL(join(scratch, 'repository'))}`],
])('%s installs in an empty folder, and serves the picker and /mcp', { timeout: INSTALL_MS }, async (_name, source) => {
  const folder = await mkdtemp(join(scratch, 'app-'));
  await run(folder, 'npm', 'install', '--prefix', '.', '--no-audit', '--no-fund', source());
  const imports = "import { createGateway } from 'toolbay'; import { createClient } from 'toolbay/client';";
  await run(folder, process.execPath, '--input-type=module', '--eval', imports);

  const site = await listenOnLoopback((_request, response) => {
    response.setHeader('content-type', 'text/html');
    response.end(`<script type="module" src="${gateway}/elements.js"></script>
      <tools-popover gateway="${gateway}"></tools-popover>`);
  });
  onTestFinished(site.close);
  const everything = require.resolve('@modelcontextprotocol/server-everything/dist/index.js');
  const mcpServers = { everything: { command: process.execPath, args: [everything, 'stdio'] } };
  await writeFile(
    join(folder, 'toolbay.json'),
    JSON.stringify({ mcpServers, builtins: ['ui'], origins: [new URL(site.url).origin] }),
  );
  const gateway = await serve(folder);

  const token = (
    await run(folder, 'node_modules/.bin/toolbay', 'token', 'create', '--config', 'toolbay.json', '--data', 'data')
  ).trim();
  const client = await connectPinned(`${gateway}/mcp`, '2025-11-25', { token });
  onTestFinished(client.close);
  const names = async () => (await client.sdk.listTools()).tools.map(({ name }) => name);
  await expect.poll(names, { timeout: 60_000 }).toContain('everything__echo');
  const echoed = await client.sdk.callTool({ name: 'everything__echo', arguments: { message: 'installed' } });
  expect(echoed.content[0].text).toContain('installed');

  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(site.url);
  await searchPicker(page, 'echo');
  await toolSwitch(page, 'Echo Tool').click();
  await expect.poll(names).not.toContain('everything__echo');

  const ui = async (name: string, args = {}) =>
    (await client.sdk.callTool({ name, arguments: args })).structuredContent;
  const { url } = await ui('ui_configure');
  await ui('ui_install');
  await ui('ui_run', { code: await readFile(join(folder, '.ui/resources/examples/dashboard.lua'), 'utf8') });
  await page.goto(await run(folder, 'node_modules/.bin/toolbay', 'open', '--print', '--data', 'data'));
  await page.getByRole('button', { name: 'Sign out' }).waitFor();
  await page.goto(url);
  await page.getByRole('heading', { name: 'Best sellers' }).waitFor();
});
