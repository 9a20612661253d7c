import { afterAll, expect, onTestFinished, test } from 'vitest';
import { rest } from '../api/rest.js';
import { launchBrowser } from '../e2e/browser.js';
import { startGateway } from '../support/gateway.js';
import { startScripted, tool } from '../support/servers/scripted.js';
import { KINDS, officialClient, setAsk, waiting } from './stage.js';

const bank = await startScripted({ tools: [tool('pay')] });
const gateway = await startGateway({ mcpServers: { bank: { url: bank.url } }, limits: { firstListWaitMs: 30_000 } });
const browser = await launchBrowser();
afterAll(async () => {
  await browser.close();
  await gateway.close();
  await bank.close();
});

const user = rest(gateway.url);
await setAsk(user, { group: 'mcp:bank', ask: true });
const runsFor = (to) => bank.received('tools/call').filter(({ params }) => params.arguments.to === to).length;

async function openConsole(context) {
  const page = await context.newPage();
  onTestFinished(() => page.close());
  await page.goto(gateway.url);
  return page.getByRole('group', { name: 'Allow this call?' });
}

const context = await browser.newContext();

test.each(KINDS)('a call from a client of %s is held, approved in the browser, and run once', async (kind) => {
  const call = await officialClient(gateway.mcpUrl, kind, { name: 'My editor' });
  const called = call('bank__pay', { to: kind });
  await waiting(user);
  // The page is opened after the call was made.
  const card = await openConsole(context);
  await card.waitFor();
  expect(await card.innerText()).toMatch(new RegExp(`My editor.*bank__pay.*"to": "${kind}"`, 's'));
  expect(runsFor(kind)).toBe(0);
  await card.getByRole('button', { name: 'Allow once' }).click();
  expect((await called).content).toEqual([{ type: 'text', text: 'pay' }]);
  await card.waitFor({ state: 'hidden' });
  expect(runsFor(kind)).toBe(1);
});

test('a call that is denied in one tab never runs and leaves the other, and "always" ends the asking', async () => {
  const [first, second] = [await openConsole(context), await openConsole(context)];
  const call = await officialClient(gateway.mcpUrl, KINDS[0]);
  const denied = call('bank__pay', { to: 'a stranger' });
  await first.waitFor();
  await second.getByRole('button', { name: 'Deny' }).click();
  expect(await denied).toMatchObject({ isError: true, content: [{ text: expect.stringContaining('denied') }] });
  await first.waitFor({ state: 'hidden' });

  const allowed = call('bank__pay', { to: 'a friend' });
  await first.getByRole('button', { name: 'Always allow' }).click();
  await allowed;
  await call('bank__pay', { to: 'a friend' });
  expect([runsFor('a stranger'), runsFor('a friend')]).toEqual([0, 2]);
});
