import { createTool, type Tool } from 'toolbay/page';
import { OpenPage, PageNotLoaded } from '../open-page.js';
import { findRefusal, toWebAddress } from '../reach.js';
import { chooseWindow, describeTab, findActiveTab, isLoading, type Tab, untilLoaded } from '../tabs.js';
import { ADDRESS, takes } from './schemas.js';
import type { Surroundings } from './surroundings.js';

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
  const opened = where.newTab
    ? await chrome.tabs.create({ url: url.href, windowId, index: index + 1 })
    : await chrome.tabs.update(id, { url: url.href, active: true });
  await chooseWindow(windowId);
  const tab = await untilLoaded(opened?.id ?? id, signal);
  if (isLoading(tab)) return { ...describeTab(tab), stillLoading: true };
  // A page that may not be touched has been opened all the same.
  await OpenPage.in(tab, gateway).catch((error) => error instanceof PageNotLoaded && Promise.reject(error));
  return describeTab(tab);
}

export function createNavigateTo({ gateway }: Surroundings): Tool {
  return createTool<{ url: string; newTab?: boolean }>({
    name: 'navigateTo',
    title: 'Go to an address',
    description:
      'Opens an address and waits until it has loaded. Without newTab it replaces the active tab, and what is typed there is lost.',
    category: 'Tabs & Navigation',
    annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
    inputSchema: takes(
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
