// How long a page waits for its gateway and for its site's other tabs, and how much it sends at once.
import { describe, expect, test, vi } from 'vitest';
import { subscribe } from '../../elements/client/event-stream.js';
import { Outbox } from '../../elements/components/tool-view/outbox.js';
import { gatewayStore } from '../../elements/state/gateway-store.js';
import { LeaderElection } from '../../elements/tabs/leader-election.js';
import { tryBothSides } from './both-sides.js';
import { goToMillisecond, stopClock } from './page-clock.js';

describe("a picker's connection", () => {
  test('the pauses between tries grow to 15 s and no further', async () => {
    stopClock();
    vi.spyOn(Date, 'now').mockReturnValue(0);
    vi.spyOn(Math, 'random').mockReturnValue(1);
    const send = vi.fn(() => Promise.reject(new Error('Offline')));
    const stream = subscribe({ send }, {});
    await vi.advanceTimersByTimeAsync(0);
    while (send.mock.calls.length < 10) await vi.advanceTimersToNextTimerAsync();
    await vi.advanceTimersByTimeAsync(14_999);
    expect(send).toHaveBeenCalledTimes(10);
    await vi.advanceTimersByTimeAsync(1);
    expect(send).toHaveBeenCalledTimes(11);
    stream.close();
  });

  tryBothSides([
    [
      'a hidden tab listens',
      5000,
      async (n) => {
        stopClock();
        const fetch = vi.fn(() => new Promise(() => {}));
        vi.stubGlobal('fetch', fetch);
        vi.stubGlobal('addEventListener', () => {});
        vi.stubGlobal('document', Object.assign(new EventTarget(), { hidden: true }));
        const stream = gatewayStore({ gateway: 'https://gateway.example' }).subscribe({});
        await goToMillisecond(n);
        const { aborted } = fetch.mock.calls[0][1].signal;
        stream.close();
        return aborted ? 'hung up' : undefined;
      },
      'hung up',
    ],
  ]);
});

describe('tabs with no Web Locks', () => {
  /** A leader and a tab that has just joined, of which neither hears the other from then on. */
  async function partedTabs() {
    stopClock();
    const channels = [];
    vi.stubGlobal('navigator', {});
    vi.stubGlobal(
      'BroadcastChannel',
      class {
        constructor() {
          channels.push(this);
        }
        postMessage(data) {
          for (const other of channels) if (other !== this) queueMicrotask(() => other.onmessage({ data }));
        }
        close() {}
      },
    );
    const hooks = { onChange() {}, getState() {}, onState() {}, onMemberLeft() {} };
    const leader = new LeaderElection('site', ['a'], hooks);
    await vi.advanceTimersByTimeAsync(0);
    await vi.advanceTimersToNextTimerAsync();
    // To its first heartbeat, since silence is counted in those.
    await vi.advanceTimersToNextTimerAsync();
    const member = new LeaderElection('site', ['b'], hooks);
    await vi.advanceTimersByTimeAsync(0);
    expect([leader.isLeader, leader.othersWant('b')]).toEqual([true, true]);
    channels.length = 0;
    return { leader, member };
  }
  async function afterSilence(n) {
    const { leader, member } = await partedTabs();
    await goToMillisecond(n);
    const outcome = { isReplaced: member.isLeader, isDropped: !leader.othersWant('b') };
    leader.leave();
    member.leave();
    return outcome;
  }
  tryBothSides([
    [
      "a leader's silence",
      4000,
      async (n) => ((await afterSilence(n)).isReplaced ? 'replaced' : undefined),
      'replaced',
    ],
    ["another tab's", 6000, async (n) => ((await afterSilence(n)).isDropped ? 'dropped' : undefined), 'dropped'],
  ]);
});

describe('a live interface', () =>
  tryBothSides([
    [
      'the inputs that it sends in one request',
      100,
      async (n) => {
        const send = vi.fn(async () => ({ revision: 0 }));
        const outbox = new Outbox({ send, revision: () => 0, onSettled() {} });
        for (let count = 0; count < n; count++) outbox.add({ input: {} });
        await new Promise(setImmediate);
        const sizes = send.mock.calls.map(([inputs]) => inputs.length).join(' and ');
        return sizes === String(n) ? undefined : sizes;
      },
      '100 and 1',
    ],
  ]));
