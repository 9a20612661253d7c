import { createTool, type Tool } from 'toolbay/page';
import { findRefusal, toWebAddress } from '../addresses.js';
import { OpenPage, PageNotLoaded } from '../open-page.js';
import { chooseWindow, describeTab, findActiveTab, isLoading, type Tab, untilLoaded } from '../tabs.js';
import { ADDRESS, objectSchema } from './schemas.js';
import type { ToolSettings } from './tool-settings.js';

const NO_PAGE = 'That address opened no page. It may have started a download, or the user may have stopped it.';

/** A redirect may lead back to the address that the tab had, so only its age tells a new page from the old. */
async function isOlderThan(started: number, { url = '' }: Tab, page: OpenPage | undefined): Promise<boolean> {
  if (!/^https?:/.test(url)) return true;
  const born = await page?.evaluate('ISOLATED', () => performance.timeOrigin).catch(() => undefined);
  return born !== undefined && born < started;
}

/** Opens an address in `tab`, or in a new tab beside it, and tells what that shows once it has loaded. */
export async function visit(
  url: URL,
  where: { tab: Tab; newTab: boolean },
  gateway: string,
  signal: AbortSignal,
): Promise<object> {
  const refusal = findRefusal(url.href, gateway);
  if (refusal) throw new Error(refusal);
  signal.throwIfAborted();
  const { id, windowId, index } = where.tab;
  const started = Date.now();
  const opened = where.newTab
    ? await chrome.tabs.create({ url: url.href, windowId, index: index + 1 })
    : await chrome.tabs.update(id, { url: url.href, active: true });
  await chooseWindow(windowId);
  // The browser closes a new tab that turns out to be a download.
  const tab = await untilLoaded(opened?.id ?? id, signal).catch(() => Promise.reject(new Error(NO_PAGE)));
  if (isLoading(tab)) return { ...describeTab(tab), stillLoading: true };
  // A page that may not be touched has been opened all the same.
  const page = await OpenPage.in(tab, gateway).catch((error) =>
    error instanceof PageNotLoaded ? Promise.reject(error) : undefined,
  );
  const hasOldAddress = !tab.url || (!where.newTab && tab.url === where.tab.url && tab.url !== url.href);
  if (hasOldAddress && (await isOlderThan(started, tab, page))) throw new Error(NO_PAGE);
  return describeTab(tab);
}

export function createNavigateTo({ gateway }: ToolSettings): Tool {
  return createTool<{ url: string; newTab?: boolean }>({
    name: 'navigateTo',
    title: 'Go to an address',
    description:
      'Opens an address and waits until it has loaded. Without newTab it replaces the active tab, and what is typed there is lost.',
    category: 'Tabs & Navigation',
    annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
    inputSchema: objectSchema(
      {
        url: { ...ADDRESS, description: '"https://…", or a "/path" of the active tab\'s site.' },
        newTab: { type: 'boolean' },
      },
      'url',
    ),
    async handler({ url, newTab = false }, { signal }) {
      const tab = await findActiveTab();
      return visit(toWebAddress(url, tab.url), { tab, newTab }, gateway, signal);
    },
  });
}
