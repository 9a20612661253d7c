import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { bearer, rest, signedIn } from '../api/rest.js';
import { SECRET } from '../support/gateway.js';
import { luaValue, standInBrowser, startStage, tokenFor } from './stage.js';

const auth = { secret: SECRET };
const limits = { callsPerSecond: 100_000 };
const stage = await startStage({ auth, limits, ui: { memoryBytes: 16 * 2 ** 20, sessionsPerUser: 2 } });
const [ada, bob] = await Promise.all([stage.agent('ada'), stage.agent('bob')]);
afterAll(stage.close);

describe('Lua', () => {
  test('has these globals and no others, however they are reached', async () => {
    const names = (table) =>
      `local names = {}; for name in pairs(${table}) do names[#names + 1] = name end; table.sort(names); return table.concat(names, " ")`;
    expect(await ada.run(names('_G'))).toBe(
      '_G _VERSION assert collectgarbage coroutine error getmetatable ipairs json load math next os pairs pcall print ' +
        'rawequal rawget rawlen rawset require select setmetatable string table tonumber tostring type ui utf8 xpcall',
    );
    expect(await ada.run(names('os'))).toBe('clock date difftime time');
    expect(
      await ada.run('load("return _ENV")() == _G, load("return _ENV", "", "t", false)() == _G, ("").dump'),
    ).toEqual([true, true, null]);
    expect(await ada.run('select(2, load("\\27Lua", "", "b"))')).toContain('attempt to load a binary chunk');
    for (const name of ['io', 'os', 'debug', 'js'])
      expect(await ada.fail(`require("${name}")`)).toContain('can load nothing else');
  });

  test.each([
    ['a long string', 'local s = ("x"):rep(1e9)', /16 MiB of memory/],
    ['a growing table', 'local t = {}; for i = 1, 1e9 do t[i] = i end', /16 MiB of memory/],
    ['endless recursion', 'local function f() return 1 + f() end; f()', /16 MiB of memory|stack overflow/],
    ['recursion through C', 'local function f() return (("x"):gsub(".", f)) end; f()', /stack overflow/],
    ['nested coroutines', 'local function f() return coroutine.wrap(f)() end; f()', /stack overflow/],
    ['deeply nested code', `return ${'('.repeat(5000)}1${')'.repeat(5000)}`, /overflow/],
    ['a large result', '("x"):rep(2 ^ 20)', /larger than 1048576 bytes/],
    ['a deep result', 'local t = {}; for i = 1, 200 do t = { t } end; return t', /nested more than 100 deep/],
    ['a large event', 'ui.emit("e", ("x"):rep(2 ^ 16))', /larger than 65536 bytes/],
    ['too much code', ' '.repeat(2 ** 20 + 1), /too long/],
  ])('the session keeps its state after %s', async (name, code, message) => {
    await ada.run(`kept = "${name}"`);
    expect(await ada.fail(code)).toMatch(message);
    expect(await ada.run('kept')).toBe(name);
  });

  test('a finalizer gets no more memory than other code', async () => {
    // The guide is long, so the collector often runs just while the host hands it over.
    const code = `local runs, got, meta = 0, false, {}
      function meta.__gc() runs = runs + 1; got = got or pcall(string.rep, "x", 20 * 2 ^ 20) end
      collectgarbage("generational", 1)
      for i = 1, 60 do setmetatable({}, meta); ui.guide() end
      collectgarbage("incremental"); collectgarbage()
      return runs > 0, got`;
    expect(await ada.run(code)).toEqual([true, false]);
  });

  test('a session whose memory stays full is ended, and the next call is told', async () => {
    expect(await ada.fail('hoard = {}; while true do hoard[#hoard + 1] = ("x"):rep(1e4) end')).toContain(
      'The session was stopped: Lua holds all of its 16 MiB',
    );
    expect(await ada.attempt('ui_run', { code: 'hoard' })).toMatchObject({
      text: 'null',
      notes: expect.stringContaining('This is a new session'),
    });
  });

  test('printing, events, timers and sessions have limits', async () => {
    expect(await ada.run('for i = 1, 101 do ui.emit("n", i) end; return ui.wait(0).data')).toBe(2);
    const { notes } = await ada.attempt('ui_run', { code: 'for i = 1, 1000 do print(i) end' });
    expect(notes.split('\n').slice(-2)).toEqual(['200', '(and more)']);
    expect(await ada.fail('for i = 1, 101 do ui.after(1e308, print) end')).toContain('may have 100 timers');
    await ada.call('ui_run', { code: '1', session: 'second' });
    expect((await ada.attempt('ui_run', { code: '1', session: 'third' })).text).toContain('ui.sessionsPerUser');
  });

  test('no kind of endless loop lasts, and only one that cannot be interrupted costs the state', async () => {
    const hasty = await startStage({ auth, limits, ui: { timeLimitMs: 1000, sessionsPerUser: 10 } });
    onTestFinished(hasty.close);
    const agent = await hasty.agent('ada');
    const loops = {
      caught: 'while true do pcall(function() while true do end end) end',
      coroutine: 'while true do coroutine.resume(coroutine.create(function() while true do end end)) end',
      waiting: 'while true do ui.wait(0.001); for i = 1, 1e6 do end end',
      pattern: '("a"):rep(1e4):find(".-.-.-.-.-b")',
      finalizer: 'setmetatable({}, { __gc = function() while true do end end }); collectgarbage()',
    };
    const run = (session, code) => agent.attempt('ui_run', { session, code });
    // One by one, so that no ordinary call has to share the processor with a loop.
    for (const session of Object.keys(loops)) await run(session, 'kept = true');
    const ends = await Promise.all(Object.entries(loops).map(([session, code]) => run(session, code)));
    for (const end of ends)
      expect(end).toMatchObject({ isError: true, text: expect.stringContaining('ui.timeLimitMs') });
    const kept = [];
    for (const session of Object.keys(loops)) kept.push((await run(session, 'kept')).text);
    expect(kept).toEqual(['true', 'true', 'true', 'null', 'null']);
  });
});

describe('a view', () => {
  test.each([
    '<script>1</script>',
    '<svg><script>1</script></svg>',
    '<template><script>1</script></template>',
    '<p onclick="1">',
    '<iframe></iframe>',
    '<link rel="stylesheet" href="/x">',
    '<meta http-equiv="refresh" content="0">',
    '<svg><use href="/x"/></svg>',
    '<a href="javascript:1">',
    '<a href="//elsewhere.example">',
    '<img src="/x">',
    '<img srcset="/x">',
    '<form action="/x">',
    '<button formaction="/x">',
    '<input type="PASSWORD">',
    '<p style="background: URL(/x)">',
    '<p style="background: u\\72l(/x)">',
    '<style>@import "/x";</style>',
    '<style>p { background: image-set("/x" 1x) }</style>',
    '<tools-panel gateway="/x"></tools-panel>',
    '<personal-tokens></personal-tokens>',
    '<tool-approval></tool-approval>',
    '<p>{{a && b}}</p>',
  ])('with %s is refused, by its line', async (html) => {
    expect(await bob.fail(`ui.view("Bad", ${luaValue(`<h1></h1>\n${html}`)})`)).toMatch(/^view Bad:2: /);
  });

  test('that is too long, too deep or too full is refused, and drawn once it is mended', async () => {
    expect(await bob.fail('ui.view("Bad", ("x"):rep(2 ^ 18 + 1))')).toContain('may have 262144 characters');
    expect(await bob.fail('ui.view("Bad", ("<div>"):rep(200))')).toContain('nested 100 deep');
    const problems = async (code) => (await bob.attempt('ui_run', { code })).notes;
    const tree = `ui.view("Tree", '<p ui-view="inner"></p>{{text}}'); tree = ui.app("/", ui.presenter("Tree"):new())`;
    expect(await problems(`${tree}; tree.inner = tree`)).toContain('Does it show itself?');
    expect(await problems('tree.inner = nil; tree.text = ("x"):rep(2 ^ 22 + 1)')).toContain('more than 4194304 bytes');
    expect(await problems('tree.text = "fine"')).toBe('');
  });
});

describe('on a hosted gateway', () => {
  const folders = () => readdirSync(join(stage.root, 'ui-users'));

  test("nobody sees or touches another's session", async () => {
    await ada.run(
      `ui.view("Note", '<input ui-value="text">'); note = ui.app("/", ui.presenter("Note"):new{ text = "of Ada" })`,
    );
    const [asAda, asBob] = await Promise.all(['ada', 'bob'].map((user) => signedIn(stage, user)));
    const [own, other] = await Promise.all([asAda.stream('/api/ui/events'), asBob.stream('/api/ui/events')]);
    await expect.poll(() => [own.events.length, other.events.length]).toEqual([1, 1]);
    const [{ life, apps }] = own.named('snapshot');
    const edit = (caller, value) =>
      caller.send('POST', '/api/ui/inputs', { life, inputs: [{ variable: apps[0].variable, slot: 0, value }] });
    expect((await edit(asBob, 'of Bob')).body.error).toMatch(/session that has ended/);
    expect([await ada.run('note.text'), await bob.run('note')]).toEqual(['of Ada', null]);
    await edit(asAda, 'still of Ada');
    await bob.call('ui_configure');
    expect(await ada.run('note.text')).toBe('still of Ada');
    await expect.poll(() => other.named('snapshot').at(-1).life).toBe('');
    expect(JSON.stringify(other.events)).not.toContain('Ada');

    expect((await edit(asAda, 'x'.repeat(2 ** 20))).status).toBe(413);
    expect((await edit(rest(stage.url), '')).status).toBe(401);
    expect((await edit(bearer(stage.url, await tokenFor('ada', ['read', 'switch'])), '')).status).toBe(403);
  });

  test('each user has a folder that they cannot leave, which goes when they are erased', async () => {
    const before = folders();
    const eve = await stage.agent('../eve');
    expect(await eve.call('ui_configure')).toEqual({ base_dir: '.ui', url: `${stage.url}/ui`, install_needed: true });
    const [own] = folders().filter((name) => !before.includes(name));
    for (const base_dir of ['..', `../${before[0]}/.ui`, stage.root])
      expect((await eve.attempt('ui_configure', { base_dir })).isError).toBe(true);
    stage.write(`ui-users/${own}/.ui/lua/mine.lua`, 'return 1');
    expect(await eve.run('require("mine")')).toBe(1);
    expect(await ada.fail('require("mine")')).toContain('there is no lua/mine.lua');

    for (let index = 0; index < 500; index++) stage.write(`ui-users/${own}/full/${index}`, '');
    expect((await eve.attempt('ui_configure', { base_dir: 'full' })).text).toContain('500 files, which is the limit');
    await eve.call('ui_configure');

    const admin = await signedIn(stage, 'root', { roles: ['admin'] });
    expect((await admin.send('DELETE', `/api/admin/users/${encodeURIComponent('../eve')}`)).status).toBe(204);
    expect(folders()).toEqual(before);
  });

  test('no browser is opened', async () => {
    const opened = standInBrowser(stage);
    const answer = await ada.call('ui_open_browser');
    expect(answer).toEqual({
      url: `${stage.url}/ui/?conserve=true`,
      opened: false,
      message: expect.stringContaining('opens no browser'),
    });
    expect(opened()).toEqual([]);
  });

  test('sessions are counted over all users, and an idle one makes room', async () => {
    const small = await startStage({ auth, limits, ui: { sessions: 1, idleMs: 50 } });
    onTestFinished(small.close);
    const [first, second] = await Promise.all([small.agent('ada'), small.agent('bob')]);
    const leaving = new AbortController();
    const waiting = first.run('ui.wait(50)', { signal: leaving.signal }).catch(() => {});
    await expect.poll(async () => (await first.call('ui_status')).sessions).toBe(1);
    expect(await second.fail('1')).toContain('(ui.sessions)');
    leaving.abort();
    await waiting;
    await expect.poll(async () => (await second.attempt('ui_run', { code: '1' })).text).toBe('1');
  });
});
