// The limits of `executeScript`, which needs no DOM.
import { describe, vi } from 'vitest';
import { createExecuteScript } from '../../elements/page/tools/execute-script.js';
import { gate } from '../agent/stage.js';
import { tryBothSides, x } from './both-sides.js';
import { goToMillisecond, stopClock } from './page-clock.js';

/** What the tool says, unless that is just what the script gave. */
async function run(code, result, evaluate = () => result) {
  const tool = createExecuteScript({ allow: true, evaluate });
  const [{ text }] = (await tool.run({ code }, { signal: new AbortController().signal })).content;
  return text === result ? undefined : text;
}

describe('a script', () =>
  tryBothSides([
    ['its length', 100_000, (n) => run(x(n), 'Done')],
    ['its result', 10_000, (n) => run('a', x(n)), 'Cut at 10000 of 10001'],
    [
      'its time',
      30_000,
      async (n) => {
        stopClock();
        // Node's own does not follow a stopped clock.
        vi.spyOn(AbortSignal, 'timeout').mockImplementation((ms) => {
          const timeout = new AbortController();
          setTimeout(() => timeout.abort(), ms);
          return timeout.signal;
        });
        const [started, ended] = [gate(), gate()];
        const refusal = run('a', 'Done', () => {
          started.open();
          return ended.opened.then(() => 'Done');
        });
        await started.opened;
        await goToMillisecond(n);
        ended.open();
        return refusal;
      },
      'Stopped waiting',
    ],
  ]));
