import { readFile } from 'node:fs/promises';
import { expect, onTestFinished, test } from 'vitest';
import { startFixtureGateway } from '../elements/fixture-gateway.js';
import { launch, startSite, visit } from '../elements/pages.js';

test('the built inspector runs tools, shows images and saves files under a strict CSP with Trusted Types', async () => {
  const site = await startSite();
  const [browser, gateway] = await Promise.all([launch(), startFixtureGateway([site.origin], { everything: true })]);
  onTestFinished(async () => void (await Promise.all([browser.close(), site.close(), gateway.close()])));
  const { origin } = new URL(gateway.url);
  const policy = `default-src 'none'; script-src ${origin}; connect-src ${origin}; img-src 'self' data:; require-trusted-types-for 'script'; trusted-types lit-html`;
  const token = await gateway.signIn('ada', ['read', 'call']);
  const body = `<script type="module" src="${gateway.url}/elements.js"></script><tool-inspector gateway="${gateway.url}" token="${token}"></tool-inspector>`;
  const { page, errors } = await visit(browser, site.put('/strict', body, { 'content-security-policy': policy }));
  const run = () => page.getByRole('button', { name: 'Run', exact: true }).click();

  await page.getByRole('option', { name: /^Echo/ }).click();
  await page.getByRole('textbox', { name: 'message' }).fill('**bold** ![x](/seen.png)');
  await run();
  await page.locator('strong', { hasText: 'bold' }).waitFor();
  expect(await page.locator('img').count()).toBe(0);

  await page.getByRole('option', { name: /Long Running/ }).click();
  await page.getByRole('textbox', { name: 'duration' }).fill('300');
  await page.getByRole('textbox', { name: 'steps' }).fill('3000');
  await run();
  await page.getByRole('progressbar').waitFor();
  await page.getByRole('button', { name: /^Cancel/ }).click();

  await page.getByRole('option', { name: /Tiny Image/ }).click();
  await run();
  await page.locator('img').evaluate((image: HTMLImageElement) => image.decode());
  const [saved] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: 'Download result.png' }).click(),
  ]);
  expect((await readFile(await saved.path())).toString('latin1', 0, 4)).toBe('\x89PNG');
  expect(errors).toEqual([]);
});
