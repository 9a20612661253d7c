import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { describe, expect, test } from 'vitest';
import { LocalKey } from '../../gateway/store/encryption/local-key.js';
import { isAlive, sandbox, waitFor } from './sandbox.js';
import { openWindow, probe } from './windows.js';

const FILESYSTEM = createRequire(import.meta.url).resolve('@modelcontextprotocol/server-filesystem/dist/index.js');

function withServers(mcpServers: object, settings: object = {}) {
  const box = sandbox();
  box.write('toolbay.json', { mcpServers, ...settings });
  return box;
}

async function rpc(url: string, token: string, method: string, params: object = {}, headers: object = {}) {
  const response = await fetch(`${url}/mcp`, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json', ...headers },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }),
  });
  return { status: response.status, ...(await response.json()) };
}

describe.each([false, true])('with 2026-07-28: %s', (modern) => {
  test("each window has its own process, with that window's folder and variables", async () => {
    const box = withServers({ db: probe({ URL: '${PROJECT_DB}', ROOT: '${workspaceFolder}' }) });
    const a = await openWindow(box, 'a', { modern, env: { PROJECT_DB: 'db-a', VIRTUAL_ENV: '/a/venv' } });
    const b = await openWindow(box, 'b', { modern, env: { PROJECT_DB: 'db-b', AWS_PROFILE: 'for-b' } });
    const [inA, inB] = [await a.where('db'), await b.where('db')];
    expect(inA).toMatchObject({
      cwd: box.path('a'),
      env: { URL: 'db-a', ROOT: box.path('a'), VIRTUAL_ENV: '/a/venv' },
    });
    expect(inB).toMatchObject({ cwd: box.path('b'), env: { URL: 'db-b', ROOT: box.path('b'), AWS_PROFILE: 'for-b' } });
    expect(inA.env).not.toHaveProperty('AWS_PROFILE');
    expect(inB.env).not.toHaveProperty('VIRTUAL_ENV');
    expect((await a.where('db')).pid).toBe(inA.pid);

    process.kill(a.pid, 'SIGKILL');
    await waitFor(() => !isAlive(inA.pid));
    expect((await b.where('db')).pid).toBe(inB.pid);
  });

  test("a window's roots bind the very first call, also when a list has started the process", async () => {
    const box = withServers({ fs: { command: process.execPath, args: [FILESYSTEM, '..'], session: 'client' } });
    const secret = box.write('private.txt', 'not for any project');
    for (const folder of ['a', 'b']) {
      const window = await openWindow(box, folder, { modern, roots: folder });
      expect(await window.call('fs__read_text_file', { path: secret })).toMatchObject({ isError: true });
      await window.call('fs__write_file', { path: `${folder}.txt`, content: folder });
      expect(box.read(`${folder}/${folder}.txt`)).toBe(folder);
    }
  });

  test('a window keeps its folder and variables when the gateway is killed', async () => {
    const box = withServers({ a: probe() });
    const window = await openWindow(box, 'shop', { modern, env: { MARK: 'mine' } });
    const before = await window.where('a');
    const { pid } = box.announced();
    process.kill(pid, 'SIGKILL');
    await waitFor(() => !isAlive(pid) && !isAlive(before.pid));
    await window.names();
    expect(await window.where('a')).toMatchObject({ cwd: box.path('shop'), env: { MARK: 'mine' } });
  });
});

test('a server is told of the capabilities that its client has, and gets no token and no withheld variable', async () => {
  const box = withServers({ a: probe({ KEY: '${A_KEY}' }), b: probe() });
  const token = (await box.run(['token', 'create', '--data', box.data])).stdout.trim();
  const env = { A_KEY: 'only-for-a', TOOLBAY_TOKEN: token };
  const window = await openWindow(box, 'shop', { env, args: ['--withhold', 'A_KEY'] });
  expect((await window.where('a')).env.KEY).toBe('only-for-a');
  const other = await window.where('b');
  expect(JSON.stringify(other)).not.toMatch(new RegExp(`only-for-a|${token}`));
  expect(other.capabilities).toEqual({});
});

test('"session": "shared" is one process for all windows, with none of their variables', async () => {
  const box = withServers({ a: probe({}, { session: 'shared' }) });
  const first = await (await openWindow(box, 'a', { env: { MARK: 'a' } })).where('a');
  expect(await (await openWindow(box, 'b')).where('a')).toMatchObject({ pid: first.pid, cwd: box.root });
  expect(first.env).not.toHaveProperty('MARK');
});

test("a project's servers are offered only there, under their own names, and take the place of everyone's", async () => {
  const box = sandbox();
  const db = (project: string, more = {}) => probe({ OF: project }, { project, alias: 'db', ...more });
  mkdirSync(box.path('real-blog'));
  symlinkSync(box.path('real-blog'), box.path('blog'));
  box.write('toolbay.json', {
    mcpServers: {
      db: probe({ OF: 'everyone' }),
      'db-shop': db('shop'),
      'db-api': db('shop/api'),
      'db-blog': db('blog', { session: 'shared' }),
      'db-vault': db('vault', { disabled: true }),
    },
  });
  const expected = { 'shop/src': 'shop', 'shop/api': 'shop/api', 'real-blog': 'blog', 'shop-2': 'everyone' };
  for (const [folder, owner] of Object.entries(expected)) {
    const window = await openWindow(box, folder);
    expect(await window.names()).toEqual(['db__where', 'db__danger']);
    expect((await window.where('db')).env.OF).toBe(owner);
    await expect(window.call('db-api__where')).rejects.toThrow('There is no tool');
  }
  expect(await (await openWindow(box, 'vault')).names()).toEqual([]);
  expect((await (await openWindow(box, 'home', { args: ['--project', box.path('shop')] })).where('db')).env.OF).toBe(
    'shop',
  );

  const { url } = box.announced();
  const byAddress = await rpc(url, box.owner(), 'tools/list');
  expect(byAddress.result.tools.map(({ name }) => name)).toEqual(['db__where', 'db__danger']);
  const { groups } = await (await box.fetch(`${url}/api/tools`)).json();
  expect(groups.map(({ id }) => id)).toEqual(['mcp:db', 'mcp:db-shop', 'mcp:db-api', 'mcp:db-blog']);
});

test("a switch holds in every window, and a project's switch only for that project's server", async () => {
  const box = withServers({ a: probe(), 'a-shop': probe({}, { project: 'shop', alias: 'a' }) });
  const [shop, blog] = [await openWindow(box, 'shop'), await openWindow(box, 'blog')];
  await Promise.all([shop.names(), blog.names()]);
  const { url } = box.announced();
  const switchOff = (name) =>
    box.fetch(`${url}/api/tools`, { method: 'PATCH', body: JSON.stringify({ enabled: { [name]: false } }) });
  await switchOff('a-shop__danger');
  expect(await shop.call('a__danger')).toMatchObject({ isError: true, text: expect.stringContaining('switched off') });
  expect((await blog.call('a__danger')).isError).toBeUndefined();
  await switchOff('a__danger');
  expect((await blog.call('a__danger')).isError).toBe(true);
});

test('lists that belong to one folder, or to one value of a variable, are not shown in another', async () => {
  const box = withServers({ a: probe() });
  const greeting = async (folder: string, INSTRUCTIONS: string) =>
    (await openWindow(box, folder, { env: { INSTRUCTIONS } })).client.getInstructions();
  for (const folder of ['a', 'b', 'a']) expect(await greeting(folder, 'HERE')).toBe(box.path(folder));
  for (const words of ['Staging', 'Production']) expect(await greeting('c', words)).toBe(words);
});

test("a tool that another folder's list lacks can be called all the same", async () => {
  const box = withServers({ a: probe({ TOOLS_FILE: 'tools' }) });
  box.write('a/tools', 'deploy');
  box.write('b/tools', 'where');
  box.write('c/tools', 'publish');
  expect(await (await openWindow(box, 'a')).names()).toEqual(['a__deploy']);
  expect((await (await openWindow(box, 'b')).where('a')).cwd).toBe(box.path('b'));
  // By now the lists are known to differ.
  expect(await (await openWindow(box, 'c')).names()).toEqual(['a__publish']);
});

test("a server that is switched off gives up its window's process", async () => {
  const box = withServers({ a: probe() });
  const { pid } = await (await openWindow(box, 'a')).where('a');
  await box.fetch(`${box.announced().url}/api/groups/mcp:a`, { method: 'PATCH', body: '{"enabled":false}' });
  await expect.poll(() => isAlive(pid)).toBe(false);
});

test('an edit of the config reaches open windows, and restarts only what changed in them', async () => {
  const box = withServers({ kept: probe(), changed: probe({ MODE: 'old' }) });
  const window = await openWindow(box, 'shop', { env: { NEW: 'new' } });
  const [kept, changed] = [await window.where('kept'), await window.where('changed')];
  box.write('toolbay.json', { mcpServers: { kept: probe(), changed: probe({ MODE: '${NEW}' }), added: probe() } });
  await waitFor(async () => (await window.names()).includes('added__where'));
  expect(await window.where('changed')).toMatchObject({ cwd: box.path('shop'), env: { MODE: 'new' } });
  expect((await window.where('kept')).pid).toBe(kept.pid);
  await waitFor(() => !isAlive(changed.pid));
});

test('no token can choose the folder and variables of a command, and an unknown window is not served', async () => {
  const box = withServers({ a: probe() });
  const { url } = await box.serve();
  const key = LocalKey.open(box.data);
  const window = { folder: box.root, project: box.root, env: {}, withheld: [], waitMs: 0 };
  for (const credential of ['', key.credential('client'), key.credential('owner')]) {
    const headers = { 'toolbay-window-key': credential, authorization: `Bearer ${box.owner()}` };
    expect((await fetch(`${url}/mcp/window`, { method: 'POST', headers, body: JSON.stringify(window) })).status).toBe(
      401,
    );
  }
  expect((await rpc(url, box.owner(), 'tools/list', {}, { 'toolbay-window': 'user:local' })).status).toBe(503);
});

test("a project's own deny rules hold for a server that is moved while its window is open, and status says so", async () => {
  const box = withServers({});
  const { session: _, ...entry } = probe();
  box.write('home/.claude.json', { mcpServers: { a: entry, b: { ...entry, env: { B: '1' } } } });
  box.write('shop/.claude/settings.json', { permissions: { deny: ['mcp__a__danger', 'mcp__b'] } });
  const window = await openWindow(box, 'shop', { args: ['--client', 'claude-code'] });
  expect(await window.names()).toEqual([]);
  expect(await box.run(['connect', 'claude-code', '--move', '--data', box.data])).toMatchObject({ code: 0 });
  await expect.poll(window.names).toEqual(['a__where']);
  expect(await window.call('a__danger')).toMatchObject({
    isError: true,
    text: expect.stringContaining('settings.json'),
  });
  expect((await box.run(['status', '--data', box.data])).stdout).toMatch(/\nb .*\n +Off in .*shop: Claude Code has/);
});

test('a window is told of no change that its handshake waited for, or that another window caused', async () => {
  const box = withServers({ a: probe({ INSTRUCTIONS: 'I serve HERE.' }) });
  const first = await openWindow(box, 'a');
  await (await openWindow(box, 'b')).where('a');
  // A change that is announced shows that the stream has delivered all before it.
  await box.fetch(`${box.announced().url}/api/tools`, { method: 'PATCH', body: '{"enabled":{"a__danger":false}}' });
  await waitFor(() => first.told.count > 0);
  expect(await first.names()).toEqual(['a__where']);
  expect(first.told.count).toBe(1);
});

test("an alias from one client does not take the place of another client's server", async () => {
  const box = withServers({
    db: probe({ OF: 'claude' }, { movedFrom: ['claude-code:db'] }),
    'db-shop': probe({ OF: 'cursor' }, { movedFrom: ['cursor:db'], project: 'shop', alias: 'db' }),
  });
  const claude = await openWindow(box, 'shop', { args: ['--client', 'claude-code'] });
  expect([(await claude.where('db')).env.OF, (await claude.where('db-shop')).env.OF]).toEqual(['claude', 'cursor']);
  expect((await (await openWindow(box, 'shop', { args: ['--client', 'cursor'] })).where('db')).env.OF).toBe('cursor');
});

test('an app that starts in the home folder gives it only to the servers that had it', async () => {
  const box = withServers({
    own: probe({}, { movedFrom: ['claude-desktop:own'] }),
    other: probe({}, { movedFrom: ['claude-code:other'] }),
  });
  const window = await openWindow(box, 'home', { args: ['--client', 'claude-desktop'] });
  expect([(await window.where('own')).cwd, (await window.where('other')).cwd]).toEqual([
    box.home,
    box.path('data/empty'),
  ]);
});

test('a window gets no server while its rules cannot be worked out', async () => {
  const box = withServers({ a: probe() });
  const args = ['--client', 'claude-code'];
  expect(await (await openWindow(box, 'a', { args })).names()).toHaveLength(2);
  rmSync(box.path('toolbay.json'));
  expect(await (await openWindow(box, 'a', { args })).names()).toEqual([]);
});

test('a gateway of the first release is replaced if it was started on demand, and refused if not', async () => {
  const box = withServers({ a: probe() });
  await openWindow(box, 'a');
  const { local: _, ...earlier } = box.announced();
  box.write('data/gateway.json', { ...earlier, onDemand: false });
  const refused = await box.run(['stdio', '--data', box.data]);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('earlier version of Toolbay') });
  box.write('data/gateway.json', earlier);
  expect((await (await openWindow(box, 'b')).where('a')).cwd).toBe(box.path('b'));
  expect(box.announced().pid).not.toBe(earlier.pid);
});
