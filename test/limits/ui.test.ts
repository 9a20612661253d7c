import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, onTestFinished, vi } from 'vitest';
import { AppFiles } from '../../gateway/features/ui/files/app-files.js';
import { Folder } from '../../gateway/features/ui/files/folder.js';
import { checkFileLimit } from '../../gateway/features/ui/files/user-folder.js';
import { LuaSession } from '../../gateway/features/ui/lua-session.js';
import { rest } from '../api/rest.js';
import { startStage } from '../ui/stage.js';
import { KIB, MIB, paddedTo, thrownBy, times, tryBothSides, x } from './both-sides.js';

const stage = await startStage();
const user = rest(stage.url);
const ignore = () => {};
const session = new LuaSession(
  { timeLimitMs: 60_000, memoryBytes: 64 * MIB },
  { onPatch: ignore, onOutput: ignore, onEnd: ignore },
);
afterAll(() => Promise.all([stage.close(), session.end('the tests are over')]));

async function run(code) {
  const { error, problems } = await session.run(code, new AbortController().signal);
  return error ?? problems[0];
}

/** Runs `undo` afterwards, and gives what `code` met. */
const runAndUndo = (code, undo) => run(code).finally(() => run(undo));
const show = (html, fields) =>
  runAndUndo(`ui.view("A", '${html}'); ui.app("/", ui.presenter("A"):new(${fields}))`, 'ui.app("/"); collectgarbage()');

describe('Lua', () =>
  tryBothSides([
    [
      'code',
      MIB,
      async (n) => {
        const { body } = await user.call('ui_run', { code: ' '.repeat(n) });
        return body.isError ? body.content[0].text : undefined;
      },
    ],
    ['a returned value', MIB, (n) => run(`("x"):rep(${n - 2})`)],
    ["a value's nesting", 100, (n) => run(`local t = {}; for i = 2, ${n} do t = { t } end; return t`)],
    ['the nesting of JSON', 100, (n) => run(`json.decode(("["):rep(${n}) .. ("]"):rep(${n}))`)],
    ['an event', 64 * KIB, (n) => runAndUndo(`ui.emit("e", ("x"):rep(${n - 2}))`, 'ui.wait(0)')],
    ["an event's name", 200, (n) => runAndUndo(`ui.emit(("x"):rep(${n}))`, 'ui.wait(0)')],
    [
      'timers',
      100,
      (n) =>
        runAndUndo(
          `ends = {}; for i = 1, ${n} do ends[i] = ui.after(1e6, print) end`,
          'for _, e in pairs(ends) do e() end',
        ),
    ],
    [
      'waiting calls',
      100,
      async (n) => {
        // The first runs at once, and the thread cannot answer it before the rest are queued.
        const calls = times(n + 1, () => thrownBy(() => run('1')));
        return (await Promise.all(calls)).find(Boolean);
      },
    ],
    [
      "the milliseconds of a call's waits",
      3_600_000,
      async (n) => {
        const clock = vi.spyOn(Date, 'now').mockReturnValue(0);
        onTestFinished(() => clock.mockRestore());
        const waiting = run('ui.wait(1e6, "first"); ui.wait(0.001)');
        await run('1');
        clock.mockReturnValue(n - 1);
        await run('ui.emit("first")');
        return waiting;
      },
      '3600 s',
    ],
  ]));

describe('views', () =>
  tryBothSides([
    ["a view's name", 100, (n) => run(`ui.view(("x"):rep(${n}), "")`)],
    ['a definition', 256 * KIB, (n) => runAndUndo(`ui.view("A", ("x"):rep(${n}))`, 'ui.view("A", "")')],
    ["a definition's nesting", 100, (n) => run(`ui.view("A", ("<div>"):rep(${n}))`)],
    ["an app's path", 200, (n) => run(`ui.go("/" .. ("x"):rep(${n - 1}))`)],
    [
      'apps',
      100,
      (n) =>
        runAndUndo(
          `ui.view("A", ""); for i = 1, ${n} do ui.app("/" .. i, ui.presenter("A"):new()) end`,
          'for i = 1, 100 do ui.app("/" .. i) end',
        ),
    ],
    [
      'rows and presenters',
      20_000,
      (n) => show('<p ui-each="row in rows"></p>', `{ rows = { ("x"):rep(${n - 1}):byte(1, -1) } }`),
    ],
    [
      'presenters inside each other',
      50,
      (n) =>
        show(
          '<p ui-view="inner"></p>',
          `load("return " .. ("{ inner = ui.presenter('A'):new("):rep(${n - 1}) .. (")}"):rep(${n - 1}))()`,
        ),
    ],
    ['the values that are shown', 4 * MIB, (n) => show('{{text}}', `{ text = ("x"):rep(${n}) }`)],
    [
      'all definitions',
      2 * MIB,
      // Their names count too: "A", the long one above, and these eight letters.
      (n) =>
        run(`ui.view("A", "")
          for name in ("BCDEFGH"):gmatch(".") do ui.view(name, ("x"):rep(2 ^ 18)) end
          ui.view("I", ("x"):rep(${n - 7 * 256 * KIB - 109}))`),
    ],
  ]));

describe("a page's inputs", () => {
  const input = { variable: 1, slot: 0 };
  async function post(body) {
    const { status, text } = await user.send('POST', '/api/ui/inputs', body);
    return status === 200 ? undefined : text;
  }
  tryBothSides([
    ['their number', 100, (n) => post({ life: '', inputs: times(n, () => input) })],
    ['their length', MIB, (n) => post(paddedTo(n, (value) => ({ life: '', inputs: [{ ...input, value }] })))],
  ]);
});

describe('files', () => {
  async function withFiles(texts, use) {
    const folder = join(stage.root, 'files');
    for (const [at, text] of texts.entries()) stage.write(`files/lua/${at}.lua`, text);
    return use(await Folder.root(folder)).finally(() => rmSync(folder, { recursive: true }));
  }
  const load = (texts) =>
    withFiles(texts, async (folder) => {
      const files = new AppFiles(folder, ignore);
      return (await files.scan().finally(() => files.close())).problems[0];
    });
  tryBothSides([
    ['a file', MIB, (n) => load([x(n)])],
    ['the files that are loaded', 500, (n) => load(times(n, () => ''))],
    // Two bytes a letter.
    ['their bytes', 4 * MIB, (n) => load([...times(4, () => 'é'.repeat(MIB / 2)), x(n - 4 * MIB)])],
    [
      "the entries in a hosted user's folder, with a new base folder",
      500,
      (n) =>
        withFiles(
          times(n - 2, () => ''),
          (folder) => thrownBy(() => checkFileLimit(folder)),
        ),
    ],
  ]);
});
