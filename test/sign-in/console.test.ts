import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { bearer, gatewayWith } from '../api/rest.js';
import { launch, violationsOf, visit } from '../elements/pages.js';
import { gatewayBehind, providerWith } from './setup.js';

let browser: Awaited<ReturnType<typeof launch>>;
beforeAll(async () => {
  browser = await launch();
});
afterAll(() => browser?.close());

async function consoleWith({ auth = {}, ...options } = {}) {
  const provider = await providerWith({ claims: { ada: { name: 'Ada L.' } }, ...options });
  const { url } = await gatewayBehind(provider, { path: '/bay', auth: { clientId: 'console', ...auth } });
  provider.addClient('console', `${url}/`);
  const { page, errors } = await visit(browser, url);
  onTestFinished(() => page.close());
  const button = (name) => page.getByRole('button', { name, exact: true });
  const begin = button(`Continue with ${new URL(provider.issuer).host}`);
  async function signIn(account = 'ada') {
    await begin.click();
    await page.getByLabel('Account').fill(account);
    await button('Continue').click();
  }
  let lastSent: string | undefined;
  page.on('request', (request) => {
    lastSent = request.headers().authorization ?? lastSent;
  });
  /** Has the gateway refuse the page's current token, as it does one that has expired. */
  async function spoilToken() {
    await page.getByText('No tokens yet').waitFor();
    const authorization = lastSent;
    await page.route('**/api/**', (route) => {
      const headers = route.request().headers();
      return route.continue(
        headers.authorization === authorization ? { headers: { ...headers, authorization: 'Bearer x' } } : {},
      );
    });
  }
  return { provider, url, page, errors, button, begin, signIn, spoilToken };
}

test('a user signs in through the provider, makes and revokes a token, and signs out', async () => {
  const { provider, url, page, errors, button, begin, signIn } = await consoleWith();
  const addresses = [];
  page.on('request', (request) => addresses.push(request.url()));
  await begin.waitFor();
  expect(await violationsOf(page)).toEqual([]);
  await signIn();
  await page.getByText('Ada L.').waitFor();
  expect(page.url()).toBe(`${url}/`);

  await page.getByLabel('New token’s name').fill('Laptop');
  await button('Create token').click();
  const script = bearer(url, await page.getByLabel('Your new token').inputValue());
  expect((await script.call('whoami')).body.content[0].text).toBe('ada');
  expect(await violationsOf(page)).toEqual([]);
  const stored = await page.evaluate(() => [Object.values(sessionStorage), localStorage.length]);
  expect(stored).toEqual([['yes'], 0]);

  await page.reload();
  await button('Revoke Laptop').click();
  await button('Revoke').click();
  await page.getByText('No tokens yet').waitFor();
  expect((await script.call('whoami')).status).toBe(401);

  await button('Sign out').click();
  await button('Yes, sign out').click();
  await begin.click();
  await page.getByLabel('Account').waitFor();
  expect(provider.requests).toContain('/token/revocation');
  expect(addresses.filter((address) => /eyJ[\w-]+\.|tbay_/.test(address))).toEqual([]);
  expect(errors.filter((error) => !/status of 40[14]/.test(error))).toEqual([]);
});

test('a token that has run out is renewed once, with no loss of what was typed', async () => {
  const { provider, page, button, signIn, spoilToken } = await consoleWith();
  await signIn();
  await spoilToken();
  provider.requests.length = 0;
  await page.getByLabel('New token’s name').fill('Kept');
  await button('Create token').click();
  await button('Revoke Kept').waitFor();
  await page.getByRole('checkbox', { name: 'All Other tools' }).uncheck();
  await page.getByText('0 of 1 tool on').waitFor();
  expect(provider.requests).toEqual(['/token']);
});

test('with no refresh token the console signs in again by itself, and asks once the provider has forgotten the user', async () => {
  const { page, button, begin, signIn, spoilToken } = await consoleWith({ refresh: false });
  await signIn();
  await spoilToken();
  const returned = page.waitForResponse((response) => response.url().endsWith('/api/tokens') && response.ok());
  await button('Create token').click();
  await returned;
  await page.context().clearCookies();
  await page.reload();
  await page.getByRole('alert').getByText('Your sign-in has ended').waitFor();
  await begin.waitFor();
});

test.each([
  ['refused', {}, 'access_denied'],
  ['ada', { audience: 'another-service' }, '"aud" claim'],
])('a sign-in as %s with %j ends in its cause, not in a loop', async (account, auth, cause) => {
  const { page, begin, signIn } = await consoleWith({ auth });
  await signIn(account);
  await page.getByRole('alert').getByText(cause).waitFor();
  await begin.waitFor();
});

test('an answer that this tab did not ask for signs nobody in', async () => {
  const { provider, url, page, begin } = await consoleWith();
  await begin.click();
  await page.getByLabel('Account').waitFor();
  await page.goto(`${url}/?${new URLSearchParams({ code: 'other', state: 'other', iss: provider.issuer })}`);
  await page.getByRole('alert').getByText('state').waitFor();
  expect(provider.requests).not.toContain('/token');
});

test('in local mode the console offers neither a sign-in nor tokens', async () => {
  const { url } = await gatewayWith();
  const page = await browser.newPage();
  const settled = page.waitForEvent('requestfinished', (request) => request.url().endsWith('/oauth/console'));
  await page.goto(url);
  await settled;
  await page.getByRole('button', { name: 'Add server' }).waitFor();
  expect(await page.getByRole('heading', { name: /Sign in|Personal tokens/ }).count()).toBe(0);
});
