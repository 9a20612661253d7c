import { type Browser, type BrowserContext, chromium, type Locator, type Page } from 'playwright';
import { findLightBrowser } from '../../scripts/find-browser.mjs';

export function launchBrowser(...args: string[]): Promise<Browser> {
  return chromium.launch({ executablePath: findLightBrowser(), args });
}

export async function openTab(context: BrowserContext, url: string): Promise<Page> {
  const page = await context.newPage();
  // Vite reloads a page when its server comes back, which would hide whether the picker reconnects by itself.
  await page.routeWebSocket(/./, () => {});
  await page.goto(url);
  return page;
}

/** Opens the picker and searches it, as a user does. */
export async function searchPicker(page: Page, query: string): Promise<void> {
  const trigger = page.getByRole('button', { name: /^Tools/ });
  if ((await trigger.getAttribute('aria-expanded')) !== 'true') await trigger.click();
  await page.getByRole('searchbox', { name: 'Search tools' }).fill(query);
}

export function toolSwitch(page: Page, label: string): Locator {
  return page.getByRole('switch', { name: label, exact: true });
}
