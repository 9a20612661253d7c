import type { Browser } from 'playwright';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { builtin } from '../api/rest.js';
import { launch } from '../elements/pages.js';
import { focus, newProfile, PLAIN_HOST_RULE, startStage, textOf, untilRunning } from './stage.js';

let browser: Browser;
let stage: Awaited<ReturnType<typeof startStage>>;
beforeAll(async () => {
  [browser, stage] = await Promise.all([launch([PLAIN_HOST_RULE]), startStage()]);
});
afterAll(() => browser?.close().then(() => stage?.close()));

/** The first tab leads, and the last has the focus. */
async function openTabs(names, { isPlain = false } = {}) {
  const user = await stage.signIn();
  const profile = await newProfile(browser);
  const address = user.connecting({ more: 'webmcp: false' });
  const tabs = [];
  for (const name of names) tabs.push(await profile.share(`${isPlain ? stage.onPlainHost(address) : address}#${name}`));
  expect(await tabs[0].evaluate(() => 'locks' in navigator)).toBe(!isPlain);
  return { user, tabs, devtools: (tab) => profile.context.newCDPSession(tab) };
}

const crash = async (devtools, tab) => void (await devtools(tab)).send('Page.crash').catch(() => {});

test('ten tabs, with pickers and shared tools, hold one stream and all hear of a change', async () => {
  const own = await startStage({ tools: [builtin('common')] });
  onTestFinished(own.close);
  const user = await own.signIn();
  const profile = await newProfile(browser);
  const everyPickerSays = (tabs, count) =>
    Promise.all(tabs.map((tab) => tab.getByRole('button', { name: `Tools, ${count} on` }).waitFor()));
  const tabs = await Promise.all(Array.from({ length: 7 }, () => profile.open(user.embedding())));
  await everyPickerSays(tabs, 1);
  await expect.poll(() => own.streams.size).toBe(1);

  const alsoSharing = `<script type="module">
    import { calculator } from '${own.url}/elements/page.js';
    document.querySelector('tools-popover').pageTools = [calculator];
  </script>`;
  tabs.push(...(await Promise.all([1, 2, 3].map(() => profile.open(user.embedding('share-page', alsoSharing))))));
  await everyPickerSays(tabs, 2);
  expect(textOf(await user.call('calculator', { expression: '6 * 7' }))).toBe('42');
  await user.api.setTools({ common: false });
  await everyPickerSays(tabs, 1);
  await expect.poll(() => own.streams.size).toBe(1);
});

test('two users in one browser share no stream and no tool', async () => {
  const [ada, bob] = [await stage.signIn(), await stage.signIn()];
  const profile = await newProfile(browser);
  await profile.share(`${ada.connecting()}#ada`);
  await profile.share(`${bob.connecting()}#bob`);
  expect([textOf(await ada.call('who')), textOf(await bob.call('who'))]).toEqual(['ada', 'bob']);
  await expect.poll(() => stage.streams.size).toBe(2);
});

test("when the site's cookie comes to name another user, the first user's calls no longer run", async () => {
  const authenticate = ({ headers }) => ({ user: headers.get('cookie').slice(5), scopes: ['read', 'publish'] });
  const own = await startStage({ authenticate });
  onTestFinished(own.close);
  const [ada, bob] = [await own.signIn('ada'), await own.signIn('bob')];
  const page = await (await newProfile(browser)).open(`${own.url}/blank`);
  await page.evaluate(`document.cookie = 'user=ada'; window.orders = [];
    import('/elements/page.js').then(({ connectPage, createTool }) => {
      const order = createTool({ name: 'order', description: 'Orders.', handler: (_args, { user }) => orders.push(user) });
      return connectPage({ gateway: '/', tools: [order], webmcp: false }).ready;
    })`);
  await ada.call('order');
  await page.evaluate(`document.cookie = 'user=bob'`);
  expect((await ada.call('order')).isError).toBe(true);
  await expect.poll(bob.names).toEqual(['order']);
  await expect.poll(ada.names).toEqual([]);
  await bob.call('order');
  expect(await page.evaluate('orders')).toEqual(['ada', 'bob']);
});

describe.each([
  ['a secure site', false],
  ['plain http, with no Web Locks', true],
])('on %s', (_where, isPlain) => {
  test('each tool is listed once, the tab last focused answers, and its call outlives the leader', async () => {
    const { user, tabs } = await openTabs(['a', 'b', 'c'], { isPlain });
    expect(await user.names()).toEqual(['wait', 'who']);
    expect(textOf(await user.call('who'))).toBe('c');
    await expect.poll(() => stage.streams.size).toBe(1);
    await focus(tabs[1]);
    await expect.poll(user.answering).toBe('b');

    const answer = user.call('wait');
    await untilRunning(tabs[1]);
    await tabs[0].close();
    expect(textOf(await user.call('who'))).toBe('b');
    await tabs[1].evaluate(() => finish('watered'));
    expect(textOf(await answer)).toBe('watered');
    expect(await Promise.all(tabs.slice(1).map((tab) => tab.evaluate(() => window.runs)))).toEqual([1, undefined]);
  });

  test('a tab that crashes mid-call gives an error, and another answers from then on', async () => {
    const { user, tabs, devtools } = await openTabs(['a', 'b'], { isPlain });
    const answer = user.call('wait');
    await untilRunning(tabs[1]);
    await crash(devtools, tabs[1]);
    expect(textOf(await answer)).toContain('closed or left');
    expect(textOf(await user.call('who'))).toBe('a');
  });
});

test('when the leader crashes, another tab takes over', async () => {
  const { user, tabs, devtools } = await openTabs(['a', 'b']);
  await focus(tabs[0]);
  await expect.poll(user.answering).toBe('a');
  await crash(devtools, tabs[0]);
  await expect.poll(user.answering).toBe('b');
  expect(textOf(await user.call('who'))).toBe('b');
});

test('when the leader hangs, another tab takes over, and the call that it held runs once', async () => {
  const { user, tabs, devtools } = await openTabs(['a', 'b']);
  const session = await devtools(tabs[0]);
  await session.send('Debugger.enable');
  const paused = new Promise((resolve) => session.once('Debugger.paused', resolve));
  await session.send('Runtime.evaluate', { expression: 'setTimeout(() => { debugger; })' });
  await paused;
  const answer = user.call('wait');
  await untilRunning(tabs[1]);
  await session.send('Debugger.resume');
  await expect.poll(() => stage.streams.size).toBe(1);
  await focus(tabs[0]);
  await expect.poll(async () => textOf(await user.call('who'))).toBe('a');
  await tabs[1].evaluate(() => finish(String(runs)));
  expect(textOf(await answer)).toBe('1');
});

test('a leader that is told it will be frozen hands over, and comes back when it resumes', async () => {
  const { user, tabs } = await openTabs(['a', 'b']);
  const tell = (name) => tabs[0].evaluate((name) => document.dispatchEvent(new Event(name)), name);
  await focus(tabs[0]);
  await expect.poll(user.answering).toBe('a');
  await tell('freeze');
  await expect.poll(user.answering).toBe('b');
  expect(textOf(await user.call('who'))).toBe('b');
  await tell('resume');
  await expect.poll(user.answering).toBe('a');
});
