// The times of a Lua session, and how much of its output is kept.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, vi } from 'vitest';
import { uiSettings } from '../../gateway/config/ui-shape.js';
import { Folder } from '../../gateway/features/ui/files/folder.js';
import { Logs } from '../../gateway/features/ui/files/logs.js';
import { LuaThread } from '../../gateway/features/ui/lua-thread.js';
import { Interpreter } from '../../gateway/features/ui/worker/interpreter.js';
import { temporaryFolder } from '../faults/unsteady.js';
import { MIB, tryBothSides, x } from './both-sides.js';
import { gatewayInProcess, refusalIn } from './in-process.js';
import { standInForThreads } from './stand-in-threads.js';
import { goToMillisecond, HOUR, MINUTE, pass, SECOND, skip, tryInTime } from './stopped-clock.js';

const settings = uiSettings({ local: false });

/** An interpreter on this thread, where its clock can be stopped. `onEnter` is told each time that Lua is entered. */
async function openLua(onEnter = () => {}) {
  const lua = await Interpreter.open(settings, onEnter);
  return { lua, run: (code) => lua.perform({ kind: 'run', call: 1, code }) };
}

describe('Lua', () =>
  tryInTime([
    [
      'its time (ui.timeLimitMs)',
      5 * SECOND,
      async (n) => {
        const { run } = await openLua();
        const clock = vi.spyOn(performance, 'now');
        // The task, its step and Lua's deadline each read the clock before Lua starts.
        clock.mockReturnValue(n).mockReturnValueOnce(0).mockReturnValueOnce(0).mockReturnValueOnce(0);
        const { error } = run('for i = 1, 10000 do end').steps[0];
        clock.mockRestore();
        return error;
      },
      'ui.timeLimitMs',
    ],
    [
      'and a second more, if it cannot be interrupted',
      6 * SECOND,
      async (n) => {
        const threads = standInForThreads();
        let failure: string | undefined;
        const onFailure = (reason) => {
          failure = reason;
        };
        const thread = new LuaThread(settings, { onFailure });
        threads[0].emit('message', { message: 'entering' });
        await goToMillisecond(n);
        await thread.end();
        return failure;
      },
      'did not stop',
    ],
    [
      "a timer's shortest wait",
      100,
      async (n) => {
        const { lua, run } = await openLua();
        run('ui.after(0.001, function() print("It ran.") end)');
        await goToMillisecond(n);
        return lua.perform({ kind: 'timers' }).printed[0];
      },
      'It ran.',
    ],
    [
      'the rest after timers that ran for a second',
      3 * SECOND,
      async (n) => {
        let slowLaps = 0;
        const { lua, run } = await openLua(() => slowLaps-- > 0 && vi.advanceTimersByTime(SECOND));
        run('ui.every(0.1, function() end)');
        await pass(100);
        slowLaps = 1;
        return lua.perform({ kind: 'timers' }).nextTimerMs >= n ? undefined : 'due sooner';
      },
      'due sooner',
    ],
    [
      'a printed line',
      4000,
      async (n) => {
        const [line] = (await openLua()).run(`print(("x"):rep(${n}))`).printed;
        return line === x(n) ? undefined : line;
      },
      `${x(4000)}…`,
    ],
    [
      'an unused session (ui.idleMs)',
      HOUR,
      async (n) => {
        const { ada } = await gatewayInProcess({
          builtins: ['ui'],
          ui: { root: temporaryFolder(), timeLimitMs: 600_000 },
        });
        await ada.call('ui_run', { code: 'kept = true' });
        // Sessions are looked at once a minute, so this makes the look come in the right millisecond.
        skip(n - MINUTE);
        await pass(MINUTE);
        return refusalIn(await ada.call('ui_run', { code: 'assert(kept, "lost")' }));
      },
      'ui.idleMs',
    ],
  ]));

describe('a log', () =>
  tryBothSides([
    [
      'its bytes',
      MIB,
      async (n) => {
        const base = temporaryFolder();
        const logs = await Logs.open(await Folder.root(base));
        const around = `${new Date().toISOString()} [a] \n`.length;
        for (const line of [x(n - 2 * around - 'last'.length), 'last']) logs.add('printed', 'a', [line]);
        await logs.flush();
        const text = readFileSync(join(base, 'log/lua.log'), 'utf8');
        return text.length === n ? undefined : `It starts again with ${text.slice(around - 1)}`;
      },
      'again with last',
    ],
  ]));
