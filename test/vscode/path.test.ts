// The path from an agent to a page, without an editor: a MessageChannel carries what the editor's postMessage would.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { createWebTool } from 'toolbay/page';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { bundleServer } from '../../extensions/vscode/build/bundles.mjs';
import { runCall } from '../../extensions/vscode/calls.js';
import { adaptHtml } from '../../extensions/vscode/host/adapt-html.js';
import { openWindow } from '../../extensions/vscode/host/open-window.js';
import { PageLink } from '../../extensions/vscode/host/page-link.js';
import { createSwitchStore } from '../../extensions/vscode/host/switch-store.js';
import { windowTools } from '../../extensions/vscode/host/window-tools.js';
import { Peer } from '../../extensions/vscode/peer.js';
import { SharedFolder } from '../../extensions/vscode/shared-folder.js';
import { PAGE_TOOLS } from '../../extensions/vscode/tools.js';
import { type Listening, listenOnLoopback } from '../support/servers/loopback.js';
import { type Agent, startAgent } from './agent.js';

const home = realpathSync(mkdtempSync(join(tmpdir(), 'toolbay-')));
const shared = new SharedFolder(join(home, 'storage'));
const project = join(home, 'project');
const launch = { command: process.execPath, args: [join(home, 'bundle', 'server.mjs'), shared.path], cwd: project };
const NAMES = ['web_open', 'web_close', 'web_read', 'web_navigate', 'web_click', 'web_input', 'web_scroll'];
const { signal: never } = new AbortController();
let agent: Agent;
let taken: Listening;
let takenPort: number;

/** A window whose page has two more tools: `web_echo`, and `web_wait`, which never answers. */
async function startWindow(name: string, { folders = [], pid = process.ppid } = {}) {
  const waiting: AbortSignal[] = [];
  const pageTools = [
    ...PAGE_TOOLS,
    createWebTool({
      name: 'web_echo',
      description: 'Says it back.',
      inputSchema: { type: 'object', properties: { text: { type: 'string' } } },
      handler: ({ text = '' }) => name + text,
    }),
    createWebTool({
      name: 'web_wait',
      description: 'Waits.',
      handler: (_, { signal }) => new Promise(() => waiting.push(signal)),
    }),
  ];
  const { port1, port2 } = new MessageChannel();
  const link = new PageLink((message) => port1.postMessage(message));
  const page = new Peer((message) => port2.postMessage(message), {
    call: (call, signal) => runCall(pageTools, call, signal),
  });
  port1.on('message', (message) => link.receive(message));
  port2.on('message', (message) => page.receive(message));
  await page.request('loaded');

  const tools = windowTools({ call: (call, signal) => link.call(call, signal) }, pageTools);
  const window = await openWindow({ shared, tools, firstPort: takenPort, folders });
  // This process is the server's parent, which would settle every choice between windows.
  window.update({ pid });
  onTestFinished(() => {
    window.dispose();
    link.close();
    port1.close();
  });
  const record = shared.findWindows().find(({ port }) => port === window.port);
  return { ...window, record, tools, link, page, waiting };
}

beforeAll(async () => {
  mkdirSync(project);
  await bundleServer(join(home, 'bundle'));
  taken = await listenOnLoopback((_, response) => response.writeHead(401).end());
  takenPort = Number(new URL(taken.url).port);
  agent = await startAgent(launch);
});

afterAll(async () => {
  await agent.close();
  await taken.close();
  rmSync(home, { recursive: true });
});

test('the server is one file of at most 480 KB', () => {
  expect(readdirSync(join(home, 'bundle'))).toEqual(['server.mjs']);
  expect(statSync(launch.args[0]).size).toBeLessThanOrEqual(480_000);
});

test('with no window a call says so; when one opens the client hears of its tools, added ones included', async () => {
  expect(await agent.names()).toEqual([]);
  await expect(agent.call('web_open')).rejects.toThrow('No editor window');
  expect(agent.listChanges).toBe(0);
  await startWindow('one');
  await expect.poll(() => agent.listChanges).toBeGreaterThan(0);
  expect(await agent.names()).toEqual([...NAMES, 'web_echo', 'web_wait']);
  expect(await agent.call('web_echo', { text: ' 检索' })).toBe('one 检索');
  await expect(agent.call('web_echo', { text: 1 })).rejects.toThrow('Invalid arguments for web_echo');
  await expect(agent.call('web_nothing')).rejects.toThrow('There is no tool named "web_nothing"');
  await expect(agent.call('web_echo', { text: 'x'.repeat(2 ** 20) })).rejects.toThrow('larger than 1 MiB');
});

test('a client of the current revision is served too', async () => {
  await startWindow('one');
  const client = new Client(
    { name: 'agent', version: '1.0.0' },
    { versionNegotiation: { mode: { pin: '2026-07-28' } } },
  );
  await client.connect(new StdioClientTransport(launch));
  onTestFinished(() => client.close());
  expect((await client.listTools()).tools.find(({ name }) => name === 'web_read').annotations.readOnlyHint).toBe(true);
  expect((await client.callTool({ name: 'web_echo' })).content).toEqual([{ type: 'text', text: 'one' }]);
});

test('each window takes the next free port, and only its own token, which only the user can read', async () => {
  const [one, two] = [await startWindow('one'), await startWindow('two')];
  expect(one.port).toBeGreaterThan(takenPort);
  expect(two.port).toBeGreaterThan(one.port);
  const post = async (token, body = '{"name":"web_echo","arguments":{}}', path = 'call') => {
    const headers = token && { authorization: `Bearer ${token}` };
    return (await fetch(`http://127.0.0.1:${one.port}/${path}`, { method: 'POST', headers, body })).status;
  };
  const { token, id } = one.record;
  expect([await post(token), await post(undefined), await post('short'), await post(two.record.token)]).toEqual([
    200, 401, 401, 401,
  ]);
  expect([await post(token, '{'), await post(token, 'null'), await post(token, '{}', 'other')]).toEqual([
    400, 400, 404,
  ]);
  expect(await post(token, ' '.repeat(2 ** 20 + 1))).toBe(413);
  expect(statSync(join(shared.path, 'windows', `${id}.json`)).mode & 0o777).toBe(0o600);
});

test('calls go to the parent window, else the one with the working folder, else the last used, else the last focused', async () => {
  const [one, two] = [await startWindow('one'), await startWindow('two')];
  one.update({ focusedAt: Date.now() + 1000 });
  expect(await agent.call('web_echo')).toBe('one');
  two.update({ focusedAt: Date.now() + 2000 });
  expect(await agent.call('web_echo')).toBe('one');
  one.dispose();
  expect(await agent.call('web_echo')).toBe('two');
  await startWindow('beside', { folders: [project.slice(0, -1)] });
  expect(await agent.call('web_echo')).toBe('two');
  await startWindow('inner', { folders: [project] });
  await startWindow('outer', { folders: [home] });
  expect(await agent.call('web_echo')).toBe('inner');
  await startWindow('parent', { pid: process.pid });
  expect(await agent.call('web_echo')).toBe('parent');
});

test('a window that crashed, or whose port another has taken, is passed over', async () => {
  const { record } = await startWindow('alive');
  const stale = { ...record, folders: [project], port: takenPort };
  shared.putWindow({ ...stale, id: 'crashed', pid: spawnSync(process.execPath, ['--version']).pid });
  shared.putWindow({ ...stale, id: 'replaced' });
  onTestFinished(() => shared.removeWindow({ id: 'replaced' }));
  expect(await agent.call('web_echo')).toBe('alive');
  expect(readdirSync(join(shared.path, 'windows'))).not.toContain('crashed.json');
});

test('a switch holds in every window, and a damaged file switches nothing on', async () => {
  const [one, two] = [await startWindow('one'), await startWindow('two')];
  const [here, there] = [one, two].map(({ tools }) => createSwitchStore(shared, tools));
  onTestFinished(() => rmSync(join(shared.path, 'switches.json')));
  const [{ id }] = (await there.listTools()).groups;
  await Promise.all([here.setGroupTools(id, { web_echo: false }), here.setGroupTools(id, { web_wait: false })]);
  await there.setGroupTools(id, { web_open: false });
  expect(await agent.names()).toEqual(NAMES.slice(1));
  expect((await here.listTools()).enabled).toBe(NAMES.length - 1);
  await expect(agent.call('web_echo')).rejects.toThrow('web_echo is switched off');

  writeFileSync(join(shared.path, 'switches.json'), '["web_');
  expect(await agent.names()).toEqual([]);
  await there.setGroup(id, true);
  expect(await agent.call('web_echo')).toMatch(/one|two/);
});

test('a running call ends when it is cancelled, or its page reloads, or its viewer or window closes', async () => {
  const { link, page, waiting, dispose } = await startWindow('one');
  async function interrupt(action: () => unknown, signal?: AbortSignal): Promise<string> {
    waiting.length = 0;
    const ended = agent.call('web_wait', {}, signal).catch(String);
    await expect.poll(() => waiting.length).toBe(1);
    action();
    return ended;
  }
  const caller = new AbortController();
  await interrupt(() => caller.abort(), caller.signal);
  await expect.poll(() => waiting[0].aborted).toBe(true);
  expect(await interrupt(() => page.notify('loaded'))).toContain('loaded again');
  expect(await interrupt(dispose)).toContain('The call may have run');
  const closed = link.call({ name: 'web_wait', arguments: {} }, never);
  link.close();
  await expect(closed).rejects.toThrow('The viewer was closed');
});

test('a 17th call at once is refused, and a page that never loads is given up on', async () => {
  const { link, waiting } = await startWindow('one');
  const calls = Array.from({ length: 16 }, () => agent.call('web_wait').catch(String));
  await expect.poll(() => waiting.length).toBe(16);
  await expect(agent.call('web_echo')).rejects.toThrow('16 calls are running');
  link.close();
  await Promise.all(calls);
  await expect(new PageLink(() => {}, 1).whenLoaded(never)).rejects.toThrow('did not answer');
});

test("a page's files get webview addresses, its links stay, and the policy and the bridge come first", () => {
  const page = '<link href="./a.css"><script src=/b.js></script><script>go()</script><a href="#/c"><img src="data:,">';
  const html = adaptHtml(page, {
    folder: 'https://files.example/site',
    script: 'bridge.js',
    source: 'https://files.example',
  });
  const [, nonce] = /'nonce-(.+?)'/.exec(html);
  expect(html.replace(/ content="default-src .*?"/, '')).toBe(
    '<html><head><meta http-equiv="Content-Security-Policy"><script src="bridge.js"></script>' +
      '<link href="https://files.example/site/a.css"><script src="https://files.example/site/b.js"></script>' +
      `<script nonce="${nonce}">go()</script></head><body><a href="#/c"><img src="data:,"></a></body></html>`,
  );
});

test('each image of a srcset gets a webview address', () => {
  const html = adaptHtml('<img srcset="a.png, ./b.png 2x,data:,c 3x">', { folder: 'https://f.example', source: '' });
  expect(html).toContain('srcset="https://f.example/a.png, https://f.example/b.png 2x,data:,c 3x"');
});
