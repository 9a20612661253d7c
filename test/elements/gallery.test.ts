import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createSite } from '../../demo/launch/site.js';
import { createManifest, elementsOf } from '../../scripts/elements/manifest.mjs';
import { startGateway } from '../support/gateway.js';
import { launch, violationsOf, visit } from './pages.js';

test('the gallery shows every element, follows its theme controls, and has no WCAG violation', {
  timeout: 240_000,
}, async () => {
  const server = createServer();
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const origin = `http://127.0.0.1:${server.address().port}`;
  const cache = mkdtempSync(join(tmpdir(), 'toolbay-gallery-'));
  const [gateway, browser] = await Promise.all([startGateway({ origins: [origin] }), launch()]);
  const site = await createSite(server, { gateway: gateway.url, cache });
  // A file that changes meanwhile would reload the page.
  await site.watcher.close();
  onTestFinished(async () => {
    await browser.close();
    await Promise.all([site.close(), gateway.close()]);
    server.close().closeAllConnections();
    rmSync(cache, { recursive: true, force: true });
  });

  const { page, errors } = await visit(browser, `${origin}/gallery/`);
  await page.getByText('That change was not saved').waitFor();
  await page.waitForFunction(() => !document.querySelector('[inert]'));
  const headings = await page.locator('main > section > h2').allTextContents();
  const missing = elementsOf(createManifest()).filter(({ tagName }) => !headings.includes(`<${tagName}>`));
  expect.soft(missing.map(({ tagName }) => tagName)).toEqual([]);
  expect(await violationsOf(page)).toEqual([]);

  await page.getByLabel('Brand').selectOption('Terminal');
  const trigger = page.locator('tools-popover').first().getByRole('button');
  expect(await trigger.evaluate((button) => getComputedStyle(button).backgroundColor)).toBe('rgb(7, 17, 12)');
  expect(errors).toEqual([]);
});
