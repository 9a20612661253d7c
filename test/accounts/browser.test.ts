import type { Browser } from 'playwright';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { gatewayWith, hostedWith, rest, signedIn } from '../api/rest.js';
import { launch, startSite, violationsOf, visit } from '../elements/pages.js';
import { groupOf, startKeyServer, startOAuthServer, whoIs } from './upstreams.js';

let browser: Browser;
let site: Awaited<ReturnType<typeof startSite>>;
/** Another site than the gateway's 127.0.0.1, so that the gateway's cookies are a third party's. */
let origin: string;

beforeAll(async () => {
  [browser, site] = await Promise.all([launch(['--test-third-party-cookie-phaseout']), startSite()]);
  origin = site.origin.replace('127.0.0.1', 'localhost');
});
afterAll(() => Promise.all([browser?.close(), site?.close()]));

async function newBrowser() {
  const context = await browser.newContext();
  onTestFinished(() => context.close());
  return context;
}

const tokenOf = (user) => user.headers.authorization.slice('Bearer '.length);

async function embed(gateway, user, tag) {
  const path = `/${crypto.randomUUID()}`;
  const element = `<${tag} gateway="${gateway.url}" token="${tokenOf(user)}"></${tag}>`;
  site.put(path, `<script type="module" src="${gateway.url}/elements.js"></script><main>${element}</main>`);
  return visit(await newBrowser(), origin + path);
}

async function signInThroughPopup(page, account, within = page) {
  const [popup] = await Promise.all([
    page.waitForEvent('popup'),
    within.getByRole('button', { name: 'Sign in to Mail' }).click(),
  ]);
  await popup.getByLabel('Account').fill(account);
  expect(await popup.evaluate(() => window.opener)).toBeNull();
  await Promise.all([
    popup.waitForEvent('close'),
    popup
      .getByLabel('Account')
      .press('Enter')
      .catch(() => {}),
  ]);
}

test('two users sign in to one OAuth server from a picker on another site, and each reaches only their own account', async () => {
  const server = await startOAuthServer();
  const gateway = await hostedWith({ mcpServers: { mail: { url: server.url, title: 'Mail' } }, origins: [origin] });
  const users = { ann: await signedIn(gateway, 'ada'), rob: await signedIn(gateway, 'bob') };
  for (const [account, user] of Object.entries(users)) {
    const { page, errors } = await embed(gateway, user, 'tools-popover');
    await page.getByRole('button', { name: /^Tools/ }).click();
    await signInThroughPopup(page, account);
    await page.getByRole('button', { name: 'Mail Connected 3 of 3' }).click();
    await page.getByRole('switch', { name: `for_${account}` }).waitFor();
    expect(await page.getByRole('switch', { name: /^for_/ }).count()).toBe(1);
    expect(errors).toEqual([]);
  }
  expect([await whoIs(users.ann, 'mail'), await whoIs(users.rob, 'mail')]).toEqual(['ann', 'rob']);
});

test('the picker asks for a key in place, by keyboard alone', async () => {
  const server = await startKeyServer();
  const mcpServers = {
    wiki: { url: server.url, title: 'Wiki', apiKey: { label: 'Wiki key', url: 'https://wiki.example' } },
  };
  const gateway = await hostedWith({ mcpServers, origins: [origin] });
  const ada = await signedIn(gateway, 'ada');
  const { page } = await embed(gateway, ada, 'tools-panel');
  await page.getByRole('button', { name: 'Sign in to Wiki' }).waitFor();
  await page.getByRole('button', { name: /^Wiki/ }).press('ArrowDown');
  await page.keyboard.press('Enter');
  await page.locator('input#key:focus').waitFor();
  await page.keyboard.type('wrong\n');
  await page.locator('input#key[aria-invalid=true]').waitFor();
  await page.getByText('It did not accept your key.').waitFor();
  expect(await violationsOf(page)).toEqual([]);
  await page.keyboard.press('ControlOrMeta+a');
  await page.keyboard.type('key-of-ann\n');
  await page.getByRole('button', { name: 'Wiki Connected 3 of 3' }).and(page.locator(':focus')).waitFor();
  expect(await whoIs(ada, 'wiki')).toBe('ann');
});

test('in local mode the link in an answer signs the user in, and the list of servers signs them out', async () => {
  const server = await startOAuthServer();
  const gateway = await gatewayWith({ mcpServers: { mail: { url: server.url, title: 'Mail' } } });
  const me = rest(gateway.url);
  const { page } = await visit(await newBrowser(), (await me.call('mail__whoami')).body.signInUrl);
  const card = page.getByRole('region', { name: 'Your account' });
  await signInThroughPopup(page, 'ann', card);
  await card.getByText('Signed in with your own account.').waitFor();
  expect(await whoIs(me, 'mail')).toBe('ann');
  expect(await violationsOf(page)).toEqual([]);
  await page.locator('mcp-servers').getByRole('button', { name: 'Sign out of Mail' }).click();
  await page.locator('mcp-servers').getByRole('button', { name: 'Sign in to Mail' }).waitFor();
  expect(await whoIs(me, 'mail')).toBe('sign_in_needed');
});

test("someone who is handed another's link signs in for themselves", async () => {
  const server = await startOAuthServer();
  const gateway = await hostedWith({ mcpServers: { mail: { url: server.url, title: 'Mail' } } });
  const [ada, bob] = [await signedIn(gateway, 'ada'), await signedIn(gateway, 'bob')];
  const { page } = await visit(await newBrowser(), (await ada.call('mail__whoami')).body.signInUrl);
  await page.getByLabel('Token', { exact: true }).fill(tokenOf(bob));
  await page.keyboard.press('Enter');
  await signInThroughPopup(page, 'rob', page.getByRole('region', { name: 'Your account' }));
  expect(await whoIs(bob, 'mail')).toBe('rob');
  expect((await groupOf(ada, 'mail')).account.signedIn).toBe(false);
});

test("a site that is not listed cannot plant its own sign-in in a visitor's browser", async () => {
  const server = await startOAuthServer();
  const gateway = await hostedWith({ mcpServers: { mail: { url: server.url } }, origins: [origin] });
  const { body } = await (await signedIn(gateway, 'ada')).send('POST', '/api/servers/mail/sign-in', undefined, {
    origin,
  });
  const { page } = await visit(await newBrowser(), site.put('/unlisted', ''));
  const [popup] = await Promise.all([
    page.waitForEvent('popup'),
    page.evaluate(({ url, ticket }) => {
      const opened = open(url);
      setInterval(() => opened.postMessage({ toolbayTicket: ticket }, '*'), 50);
    }, body),
  ]);
  await popup.getByRole('heading', { name: 'Not signed in' }).waitFor();
  expect(await page.context().cookies()).toEqual([]);
});
