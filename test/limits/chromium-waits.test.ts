// How long the Chromium extension waits for a page and for its gateway.
import { describe, expect, vi } from 'vitest';
import { GatewayConnection } from '../../extensions/chromium/worker/gateway-connection.js';
import { gate } from '../agent/stage.js';
import { tryBothSides } from './both-sides.js';
import { call, GATEWAY, standIn, tabOf } from './chromium-stand-in.js';
import { goToMillisecond, stopClock } from './page-clock.js';

/** Holds back a function's answers. `asked` resolves at its first call. */
function holdBack(holder, name, answer = holder[name]) {
  const [asked, released] = [gate(), gate()];
  holder[name] = (...args) => {
    asked.open();
    return released.opened.then(() => answer(...args));
  };
  return { asked: asked.opened, release: released.open };
}

describe('a page', () => {
  async function answersIn(n, hold) {
    stopClock();
    const chrome = standIn();
    chrome.tabs.sendMessage = async () => ({ content: [] });
    const { asked, release } = hold(chrome);
    const answer = call('readPageContent');
    await asked;
    await goToMillisecond(n);
    release();
    return (await answer).refusal;
  }
  const STUCK = 'The page does not answer';
  tryBothSides([
    [
      'its time to load',
      20_000,
      async (n) => {
        stopClock();
        const now = vi.spyOn(Date, 'now').mockReturnValue(0);
        const tab = tabOf(1, { status: 'loading' });
        const { asked, release } = holdBack(standIn([tab]).tabs, 'get');
        const answer = call('navigateTo', { url: tab.url });
        await asked;
        now.mockReturnValue(n);
        release();
        await vi.advanceTimersByTimeAsync(0);
        tab.status = 'complete';
        await vi.runAllTimersAsync();
        const { id, stillLoading } = await answer;
        expect(id).toBe(1);
        return stillLoading && 'stillLoading';
      },
      'stillLoading',
    ],
    ['its time to answer', 10_000, (n) => answersIn(n, ({ scripting }) => holdBack(scripting, 'executeScript')), STUCK],
    ['once the tool has started', 45_000, (n) => answersIn(n, ({ tabs }) => holdBack(tabs, 'sendMessage')), STUCK],
  ]);
});

describe('the gateway', () =>
  tryBothSides([
    [
      'its time to answer a new connection',
      10_000,
      async (n) => {
        stopClock();
        const action = { setBadgeText: vi.fn(), setBadgeBackgroundColor() {}, setTitle() {} };
        standIn([], { action });
        const network = {};
        const { asked } = holdBack(network, 'fetch');
        vi.stubGlobal('fetch', network.fetch);
        const link = new GatewayConnection({ gateway: GATEWAY, token: 'a', sites: [] }, {});
        await asked;
        await goToMillisecond(n);
        const badge = action.setBadgeText.mock.lastCall[0].text;
        link.close();
        return badge || undefined;
      },
      '!',
    ],
  ]));
