// Takes the README's picture: the demo's shop with the picker open. Run it with `node --import tsx`, after a build.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { launchBrowser } from '../test/e2e/browser.ts';
import { startDemo } from '../test/e2e/demo.ts';

const path = fileURLToPath(new URL('../docs/images/picker.png', import.meta.url));
const data = await mkdtemp(join(tmpdir(), 'toolbay-screenshot-'));
const demo = await startDemo('--data', data);
let browser;
try {
  browser = await launchBrowser();
  const page = await browser.newPage({ viewport: { width: 1200, height: 830 }, deviceScaleFactor: 1.5 });
  await page.goto(demo.shop);
  await page.getByRole('button', { name: /^Tools/ }).click();
  await page.getByRole('button', { name: /^Warehouse/ }).click();
  await page.getByRole('switch', { name: 'list_low_stock' }).click();
  await page.getByText('Connecting').first().waitFor({ state: 'hidden' });
  await page.getByRole('searchbox', { name: 'Search tools' }).focus();
  await page.mouse.move(0, 0);
  await page.screenshot({ path, animations: 'disabled' });
  console.log(`Wrote ${path}`);
} finally {
  await browser?.close();
  await demo.stop();
  await rm(data, { recursive: true });
}
