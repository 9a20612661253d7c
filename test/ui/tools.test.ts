import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { isNewer } from '../../gateway/features/ui/files/installer.js';
import { IMPLEMENTATION } from '../../gateway/kernel/version.js';
import { rest } from '../api/rest.js';
import { luaValue, startStage } from './stage.js';

const stage = await startStage();
const agent = await stage.agent();
const user = rest(stage.url);
afterAll(stage.close);

const read = (path) => readFileSync(join(stage.root, path), 'utf8');
const configure = (base_dir) => agent.call('ui_configure', { base_dir });
const node = (...args) => promisify(execFile)(process.execPath, args);

test('the six tools are on, and one that is switched off is refused', async () => {
  const names = async () => (await agent.client.listTools()).tools.map(({ name }) => name).sort();
  const six = ['ui_configure', 'ui_install', 'ui_open_browser', 'ui_run', 'ui_status', 'ui_theme'];
  expect(await names()).toEqual(six);
  await user.send('PUT', '/api/mode', { mode: 'agent' });
  expect(await names()).toEqual(six);
  await user.set({ ui_run: false });
  expect(await agent.fail('1')).toMatch(/off/);
  await user.set({ ui_run: true });
});

test('nothing of the pack loads unless it is named, and no Lua before the first call', async () => {
  const script = `
    import { subscribe } from 'node:diagnostics_channel';
    import { Session } from 'node:inspector';
    import { createGateway } from 'toolbay';
    const urls = [];
    let threads = 0;
    subscribe('child_process', () => threads++);
    const inspector = new Session();
    inspector.connect();
    inspector.on('Debugger.scriptParsed', ({ params }) => urls.push(params.url));
    inspector.post('Debugger.enable');
    const seen = [];
    const look = () => seen.push([/features.ui.(?!index|routes)/.test(urls), /wasmoon|parse5/.test(urls), threads]);
    for (const builtins of [[], ['ui']]) {
      const { app, close } = await createGateway({ local: true, builtins, data: process.argv[1], ui: { root: process.argv[1] } });
      await app.request('/api/tools');
      seen.push((await app.request('/ui')).status);
      look();
      await app.request('/api/tools/ui_run/call', { method: 'POST', body: '{"arguments":{"code":"1"}}' });
      look();
      await close();
    }
    console.log(JSON.stringify(seen));`;
  const { stdout } = await node('--input-type=module', '--eval', script, join(stage.root, 'loading'));
  const nothing = [false, false, 0];
  expect(JSON.parse(stdout)).toEqual([404, nothing, nothing, 200, [true, false, 0], [true, false, 1]]);
});

describe('ui_configure and ui_status', () => {
  test('the server starts, with its port files, and starts afresh when asked again', async () => {
    const facts = { version: IMPLEMENTATION.version, mcp_port: stage.port };
    const unconfigured = { ...facts, state: 'unconfigured', base_dir: null, url: null, sessions: 0 };
    expect(await agent.call('ui_status')).toEqual(unconfigured);

    const base_dir = join(stage.root, '.ui');
    const configured = await agent.call('ui_configure');
    const { url } = configured;
    expect(configured).toEqual({
      base_dir,
      url: `http://127.0.0.1:${Number(read('.ui/ui-port'))}`,
      install_needed: true,
    });
    expect(read('.ui/mcp-port')).toBe(`${stage.port}\n`);
    await agent.fail('kept = 1; print("one\\ntwo"); error("oops")');
    await expect.poll(() => read('.ui/log/lua.log')).toMatch(/^\S+ \[main\] one two\n$/);
    await expect.poll(() => read('.ui/log/lua-err.log')).toContain('code:1: oops');
    expect(await agent.call('ui_status')).toEqual({ ...facts, state: 'running', base_dir, url, sessions: 1 });

    const page = await rest(url).stream('/api/ui/events');
    await agent.call('ui_configure');
    await page.ended;
    expect([read('.ui/log/lua.log'), read('.ui/log/lua-err.log')]).toEqual(['', '']);
    expect((await agent.call('ui_status')).sessions).toBe(0);
    expect(await agent.run('kept')).toBe(null);
  });

  test("the UI server's port calls no tool, and refuses another site", async () => {
    const visitor = rest((await agent.call('ui_status')).url);
    expect((await visitor.call('ui_run', { code: '1' })).status).toBe(404);
    expect((await visitor.send('POST', '/mcp', {})).status).toBe(404);
    expect((await visitor.get('/api/ui/events', { origin: 'https://elsewhere.example' })).status).toBe(403);
    expect((await visitor.get('/any/app')).headers.get('content-security-policy')).toContain("default-src 'none'");
  });

  test('no base_dir leaves the root, and a refused one costs no session', async () => {
    await agent.run('kept = 2');
    symlinkSync(stage.outside, join(stage.root, 'door'));
    symlinkSync(join(stage.outside, 'later'), join(stage.root, 'dangling'));
    for (const base_dir of [
      '..',
      '../outside',
      'a/../../outside',
      stage.outside,
      `${stage.root}2`,
      'door',
      'door/in',
      'dangling',
      'a\0',
    ]) {
      const { isError, text } = await agent.attempt('ui_configure', { base_dir });
      expect([isError, text]).toEqual([true, expect.stringContaining('under the root folder')]);
    }
    stage.write('plain', '');
    expect((await agent.attempt('ui_configure', { base_dir: 'plain' })).text).toMatch(
      /^plain\/mcp-port cannot be written/,
    );
    expect(readdirSync(stage.outside)).toEqual([]);
    expect(await agent.run('kept')).toBe(2);
  });

  test('a link in the base folder is neither read nor written through', async () => {
    const secret = join(stage.outside, 'secret.lua');
    writeFileSync(secret, 'return "secret"');
    stage.write('linked/lua/own.lua', 'return "own"');
    for (const name of ['secret.lua', 'kit.lua']) symlinkSync(secret, join(stage.root, 'linked/lua', name));
    symlinkSync(stage.outside, join(stage.root, 'linked/scripts'));
    await configure('linked');
    const { text, notes } = await agent.attempt('ui_run', { code: 'require("own"), (pcall(require, "secret"))' });
    expect([text, notes]).toEqual(['["own",false]', expect.stringContaining('"lua/secret.lua" does not lead')]);
    expect(await agent.fail('require("../../../outside/secret")')).toContain('can load nothing else');
    const { skipped } = await agent.call('ui_install', { force: true });
    expect(skipped.map(({ file }) => file)).toEqual(['lua/kit.lua', 'scripts/ui.mjs']);
    expect([readdirSync(stage.outside), readFileSync(secret, 'utf8')]).toEqual([['secret.lua'], 'return "secret"']);
  });
});

describe('ui_run', () => {
  test('gives values as JSON, keeps state, and outlives an error, whose line it names', async () => {
    await configure('running');
    expect(await agent.run('count = 1; return _VERSION, 7 // 2, 0.1, nil, {}, { a = { true } }')).toEqual([
      'Lua 5.4',
      3,
      0.1,
      null,
      [],
      { a: [true] },
    ]);
    expect(await agent.fail('count = 2\nlocal t\nreturn t.x')).toMatch(/^code:3: attempt to index a nil value/);
    expect(await agent.fail('\nif then')).toMatch(/^code:2: /);
    expect(await agent.fail('\nerror({ code = 7 })')).toBe('code:2: {"code":7}');
    expect(await agent.fail('\n\nui.app("no")')).toMatch(/^code:3: a path is/);
    expect(await agent.run('\ufeffcount + 1')).toBe(3);
    expect(await agent.run('local t = { f = print, s = "\\xff" }; t.t = t; return t')).toEqual({
      f: '[function]',
      s: '\ufffd',
      t: '[circular]',
    });
    expect(await agent.call('ui_run', { code: 'count', session: 'other' })).toBe(null);
  });

  test('JSON comes back from Lua as it went in', async () => {
    const text = fc.string({ unit: 'binary' });
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        text,
        fc.boolean(),
        fc.double({ noNaN: true, noDefaultInfinity: true }),
        fc.array(fc.option(tie('value')), { maxLength: 4 }),
        fc.dictionary(text, tie('value'), { minKeys: 1, maxKeys: 4 }),
      ),
    }));
    const values = JSON.parse(JSON.stringify(fc.sample(value, { seed: 1, numRuns: 300 })));
    expect(await agent.run(luaValue(values))).toEqual(values);
  });

  test('a call waits for an event while others run, and loses none that came before', async () => {
    const waiting = agent.run('is_waiting = true; return ui.wait(50, "b")');
    await expect.poll(() => agent.run('is_waiting')).toBe(true);
    await agent.run('ui.emit("a", 1); ui.after(0, function() ui.emit("b", { n = 2 }) end)');
    expect(await waiting).toEqual({ name: 'b', data: { n: 2 } });
    expect(await agent.run('ui.wait(0), ui.wait(0.01)')).toEqual([{ name: 'a', data: 1 }, null]);
  });

  test('files load as people save them, and a broken one is named', async () => {
    const text = (name) => `\ufeff-- café\r\nreturn "${name} é"\r\n`;
    stage.write('running/lua/marked.lua', text('marked'));
    stage.write('running/lua/wide.lua', Buffer.from(text('wide'), 'utf16le'));
    stage.write('running/lua/old.lua', Buffer.from(text('old').slice(1), 'latin1'));
    expect(await agent.run('require("marked"), require("wide"), require("old")')).toEqual([
      'marked é',
      'wide é',
      'old é',
    ]);
    stage.write('running/apps/broken/app.lua', '\nx = = 1');
    stage.write('running/lua/huge.lua', ' '.repeat(2 ** 20 + 1));
    const { notes } = await agent.attempt('ui_run', { code: '1' });
    expect(notes).toContain('apps/broken/app.lua:2:');
    expect(notes).toContain('lua/huge.lua is larger than');
  });

  test('an app that failed for want of a module loads once that is there', async () => {
    stage.write('running/apps/needy/app.lua', 'needy = require("late")');
    expect((await agent.attempt('ui_run', { code: '1' })).notes).toContain('there is no lua/late.lua');
    stage.write('running/lua/late.lua', 'return 7');
    expect(await agent.run('needy')).toBe(7);
  });

  test("an edit cancels the timers that a file's timers started, and one that fails says that it is over", async () => {
    stage.write(
      'running/apps/clock/app.lua',
      'local function tick() ui.emit("old"); ui.after(0, tick) end; ui.after(0, tick)',
    );
    await agent.run('ui.wait(50, "old")');
    stage.write('running/apps/clock/app.lua', '');
    const { text, notes } = await agent.attempt('ui_run', {
      code: `while ui.wait(0, "old") do end
        ui.every(0, function() error("broken") end); ui.after(0.2, function() ui.emit("later") end)
        return ui.wait(50).name`,
    });
    expect([text, notes]).toEqual(['"later"', expect.stringContaining('code:2: broken (its timer is cancelled)')]);
  });

  test("a base folder that is made again reloads live, and a shared view comes back when an app's own goes", async () => {
    await configure('again');
    await agent.run('ui.view("Note", "first"); ui.app("/", ui.presenter("Note"):new())');
    const page = await user.stream('/api/ui/events');
    const shows = (text) => expect.poll(() => JSON.stringify(page.events.at(-1))).toContain(text);
    await shows('first');
    rmSync(join(stage.root, 'again'), { recursive: true });
    stage.write('again/ui-port', '');
    await agent.run('ui.wait(0.1)');
    stage.write('again/viewdefs/Note.html', 'shared');
    await shows('shared');
    const own = stage.write('again/apps/note/Note.html', 'of the app');
    await shows('of the app');
    rmSync(own);
    await shows('shared');
    page.close();
  });

  test('a change to a long list travels as a small patch, and a list has a limit', async () => {
    await configure('patches');
    await agent.run(`ui.view("List", '<p ui-each="row in rows">{{row.text}}</p>')
      list = ui.app("/", ui.presenter("List"):new{ rows = {} })
      for i = 1, 1000 do list.rows[i] = { text = "row " .. i } end`);
    const page = await user.stream('/api/ui/events');
    await expect.poll(() => page.named('snapshot')).toHaveLength(1);
    for (const code of ['list.rows[500].text = "new"', 'table.remove(list.rows, 1)', 'table.insert(list.rows, 7, {})'])
      await agent.run(code);
    await expect.poll(() => page.named('patch')).toHaveLength(3);
    for (const patch of page.named('patch')) expect(JSON.stringify(patch).length).toBeLessThan(200);

    await agent.run('for i = 1, 19999 do list.rows[i] = { text = i } end');
    const { notes } = await agent.attempt('ui_run', { code: 'table.insert(list.rows, {})' });
    expect(notes).toContain('more than 20000 rows');
  });
});

describe('ui_install', () => {
  test('installs each kind of file once, and what it installs works', async () => {
    await configure('kit');
    const { installed, skipped, suggestions } = await agent.call('ui_install');
    const kinds = new Set(installed.map((file) => file.split('/')[0]));
    expect([[...kinds], skipped]).toEqual([['lua', 'resources', 'scripts', 'skills', 'viewdefs'], []]);
    expect(suggestions.join()).toMatch(/takes screenshots.*writes files/);
    const again = await agent.call('ui_install');
    expect([again.installed, again.skipped]).toEqual([[], installed.map((file) => ({ file, reason: 'up to date' }))]);
    expect((await configure('kit')).install_needed).toBe(false);
    expect((await node(join(stage.root, 'kit/scripts/ui.mjs'), 'run', stage.write('sum.lua', '40 + 2'))).stdout).toBe(
      '42\n',
    );
  });

  test("the guide is a resource, and its examples and the tool's own run with no problem", async () => {
    const [{ uri }] = (await agent.client.listResources()).resources;
    const [{ text }] = (await agent.client.readResource({ uri })).contents;
    expect(await agent.run('ui.guide()')).toBe(text);
    const { description } = (await agent.client.listTools()).tools.find(({ name }) => name === 'ui_run');
    const manual = readFileSync('docs/reference/builtin-tools.md', 'utf8');
    const examples = [...(text + manual).matchAll(/```lua\n(.*?)```/gs)].map(([, code]) => code);
    expect(examples).toHaveLength(3);
    for (const code of [...examples, description.split('\n\n')[1]]) await agent.run(code);
  });

  test('replaces an older file, and an edited or newer one only by force', async () => {
    const [older, newer, edited, missing] = ['BarChart', 'DataTable', 'LineChart', 'Stat'].map(
      (name) => `viewdefs/${name}.html`,
    );
    const record = JSON.parse(read('kit/installed.json'));
    const sha256 = createHash('sha256').update('other').digest('hex');
    Object.assign(record.files, { [older]: { version: '0.0.1', sha256 }, [newer]: { version: '999.0.0', sha256 } });
    stage.write('kit/installed.json', JSON.stringify(record));
    for (const file of [older, newer, edited]) stage.write(`kit/${file}`, 'other');
    rmSync(join(stage.root, 'kit', missing));
    expect((await configure('kit')).install_needed).toBe(true);

    const { installed, skipped } = await agent.call('ui_install');
    expect(installed).toEqual([older, missing]);
    expect(skipped.filter(({ reason }) => reason !== 'up to date')).toEqual([
      { file: newer, reason: expect.stringContaining('newer version 999.0.0') },
      { file: edited, reason: expect.stringContaining('edited by the user') },
    ]);
    expect([read(`kit/${newer}`), read(`kit/${edited}`)]).toEqual(['other', 'other']);
    expect((await agent.call('ui_install', { force: true })).installed).toEqual([newer, edited]);
    expect(existsSync(join(stage.root, 'kit', missing))).toBe(true);
  });

  test('versions are compared by their numbers', () => {
    const rising = ['0.9.0', '0.10.0-rc.2', '0.10.0-rc.10', '0.10.0', '0.10.1+build', '1.0.0'];
    for (const [i, a] of rising.entries()) for (const [j, b] of rising.entries()) expect(isNewer(a, b)).toBe(i > j);
  });
});

describe('ui_theme', () => {
  const theme = (args) => agent.call('ui_theme', args);

  test("lists the themes and their classes, with the user's own", async () => {
    const { themes } = await theme({ action: 'list' });
    expect(themes.map(({ name }) => name)).toEqual(['clear', 'paper', 'midnight']);
    for (const each of themes)
      expect(each).toMatchObject({
        accent: expect.stringMatching(/^#\w{6}$/),
        description: expect.stringMatching(/\w/),
      });
    const { classes } = await theme({ action: 'classes' });
    expect(classes.find(({ name }) => name === 'glow').themes).toEqual(['midnight']);
    const ofPaper = (await theme({ action: 'classes', theme: 'paper' })).classes.map(({ name }) => name);
    expect([ofPaper.includes('card'), ofPaper.includes('lede'), ofPaper.includes('glow')]).toEqual([true, true, false]);
    expect((await agent.attempt('ui_theme', { action: 'classes', theme: 'neon' })).text).toContain(
      'There are clear, paper, midnight',
    );

    stage.write('kit/themes/neon.css', '/* @accent #00ff00\n@class buzz Flickers. */ .buzz { color: lime }');
    stage.write('kit/themes/leaky.css', '.card { background: url(/x) }');
    expect((await theme({ action: 'list' })).themes.slice(3)).toMatchObject([{ name: 'neon', accent: '#00ff00' }]);
    expect((await agent.attempt('ui_run', { code: 'ui.theme("neon")' })).notes).toContain(
      'themes/leaky.css: CSS in a view cannot use url()',
    );
  });

  test('audits an app against one theme or all', async () => {
    stage.write(
      'kit/apps/shop/Shop.html',
      '<main class="page glow">\n<p class="crad" ui-class-done="sold"></p></main>',
    );
    const all = await theme({ action: 'audit', app: 'shop' });
    expect(all.undocumented).toEqual([{ name: 'crad', used_at: ['apps/shop/Shop.html:2'], styled_by_app: false }]);
    expect(['card', 'page', 'done'].map((name) => all.unused.includes(name))).toEqual([true, false, false]);
    const one = await theme({ action: 'audit', app: 'shop', theme: 'paper' });
    expect(one.undocumented.map(({ name }) => name)).toEqual(['glow', 'crad']);
    await agent.run(read('kit/resources/examples/form.lua'));
    expect(await theme({ action: 'audit', app: '/booking' })).toMatchObject({
      views: ['view Booking'],
      undocumented: [],
    });
    expect((await agent.attempt('ui_theme', { action: 'audit', app: 'none' })).text).toContain(
      'There are /booking, shop',
    );
  });
});
