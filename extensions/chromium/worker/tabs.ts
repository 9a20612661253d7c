import { oneLine } from '../text.js';
import { pollFor } from '../waiting.js';

const LOAD_WAIT_MS = 20_000;
export const MAX_SHOWN_URL = 1000;

export type Tab = chrome.tabs.Tab & { id: number };

export function describeTab({ id, title, url, pendingUrl }: Tab): { id: number; title: string; url: string } {
  return { id, title: oneLine(title, 300), url: oneLine(url || pendingUrl, MAX_SHOWN_URL) };
}

export async function listTabs(query: chrome.tabs.QueryInfo = {}): Promise<Tab[]> {
  return (await chrome.tabs.query({ windowType: 'normal', ...query })) as Tab[];
}

async function frontTabOf(windowId: number | undefined): Promise<Tab | undefined> {
  return windowId === undefined ? undefined : (await listTabs({ active: true, windowId }))[0];
}

/** The one in front in the window that was used last. The user may well be in their assistant's window by now. */
export async function findActiveTab(): Promise<Tab> {
  const [{ chosenWindow }, focused] = await Promise.all([
    chrome.storage.session.get<{ chosenWindow?: number }>('chosenWindow'),
    chrome.windows.getLastFocused({ windowTypes: ['normal'] }).catch(() => undefined),
  ]);
  const tab = (await frontTabOf(chosenWindow)) ?? (await frontTabOf(focused?.id));
  if (!tab) throw new Error('The browser has no window open.');
  return tab;
}

/** A desktop may refuse to move the focus, and the next tool must not then act on the wrong page, so this is noted. */
export async function chooseWindow(windowId: number): Promise<void> {
  // Only if needed, because it takes the keyboard from whatever program the user is typing in.
  if (windowId === (await findActiveTab()).windowId) return;
  await chrome.storage.session.set({ chosenWindow: windowId });
  await chrome.windows.update(windowId, { focused: true });
}

/** The user has moved to a window, which outweighs a tool's choice. */
export function forgetChosenWindow(): Promise<void> {
  return chrome.storage.session.remove('chosenWindow');
}

export async function getTab(id: number): Promise<Tab> {
  try {
    return (await chrome.tabs.get(id)) as Tab;
  } catch {
    throw new Error(`There is no tab ${id}. getAllTabs lists those that are open.`);
  }
}

export function isLoading({ status, pendingUrl }: Tab): boolean {
  return status === 'loading' || pendingUrl !== undefined;
}

/** The tab once it has loaded, or as it is when that takes too long. */
export async function untilLoaded(id: number, signal: AbortSignal): Promise<Tab> {
  const ifLoaded = async (): Promise<Tab | undefined> => {
    const tab = await getTab(id);
    return isLoading(tab) ? undefined : tab;
  };
  return (await pollFor(ifLoaded, LOAD_WAIT_MS, signal)) ?? getTab(id);
}

/** Keeps the entries that have every word of `query` in their title or address. */
export function matching<Entry extends { title?: string; url?: string }>(entries: Entry[], query = ''): Entry[] {
  const words = query.toLowerCase().split(/\s+/);
  return entries.filter(({ title = '', url = '' }) => {
    const text = `${title} ${url}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
}
