import { createTool, type Tool } from 'toolbay/page';
import type { SearchResult } from '../../messages.js';
import { findLayout } from '../../search-engines.js';
import { oneLine } from '../../text.js';
import { toWebAddress } from '../addresses.js';
import { OpenPage } from '../open-page.js';
import { describeTab, findActiveTab, getTab, MAX_SHOWN_URL, type Tab, untilLoaded } from '../tabs.js';
import { visit } from './navigate.js';
import { OPENS, objectSchema, READS } from './schemas.js';
import type { ToolSettings } from './tool-settings.js';

const category = 'Search';

/** Kept in the session's storage, so that it outlives the worker. */
interface LastSearch {
  tabId: number;
  page: string;
}

const pageOf = ({ url = '' }: Tab): string => url.replace(/[?#].*/, '');

/** The active tab if it shows a known engine's results, else the tab of the last search while it still shows them. */
async function findResultsTab(): Promise<Tab> {
  const active = await findActiveTab();
  if (findLayout(active.url ?? '')) return active;
  const { lastSearch } = await chrome.storage.session.get<{ lastSearch?: LastSearch }>('lastSearch');
  const tab = lastSearch && (await getTab(lastSearch.tabId).catch(() => undefined));
  if (tab && (findLayout(tab.url ?? '') || pageOf(tab) === lastSearch.page)) return tab;
  throw new Error('No page of search results is open. Use chromeSearch first.');
}

function remember(tab: Tab): Promise<void> {
  return chrome.storage.session.set({ lastSearch: { tabId: tab.id, page: pageOf(tab) } satisfies LastSearch });
}

export function createSearchTools({ gateway }: ToolSettings): Tool[] {
  async function readResults(signal: AbortSignal): Promise<{ tab: Tab; results: SearchResult[] }> {
    const tab = await findResultsTab();
    const answer = await (await OpenPage.in(tab, gateway)).run('readSearchResults', {}, signal);
    if (answer.isError) throw new Error((answer.content[0] as { text?: string }).text);
    await remember(tab);
    return { tab, ...(answer.structuredContent as { results: SearchResult[] }) };
  }

  const chromeSearch = createTool<{ query: string; newTab?: boolean }>({
    name: 'chromeSearch',
    title: 'Search the web',
    description: "Searches with the browser's default engine. Then getSearchResults reads what it found.",
    category,
    annotations: OPENS,
    inputSchema: objectSchema(
      {
        query: { type: 'string', pattern: '\\S', maxLength: 2000 },
        newTab: { type: 'boolean', description: 'Default true.' },
      },
      'query',
    ),
    async handler({ query, newTab = true }, { signal }) {
      const active = await findActiveTab();
      const blank = newTab && (await chrome.tabs.create({ url: 'about:blank', windowId: active.windowId }));
      const { id } = blank ? await untilLoaded(blank.id as number, signal) : active;
      await chrome.search.query({ text: query, tabId: id });
      const tab = await untilLoaded(id, signal);
      // Says so if the engine could not be reached.
      await OpenPage.in(tab, gateway);
      await remember(tab);
      return describeTab(tab);
    },
  });

  const getSearchResults = createTool<{ limit?: number }>({
    name: 'getSearchResults',
    title: 'Read search results',
    description:
      'Gives the rank, title, address and snippet of each result of the last search, or of the one in the active tab.',
    category,
    annotations: { ...READS, openWorldHint: true },
    inputSchema: objectSchema({ limit: { type: 'integer', minimum: 1, maximum: 100, description: 'Default 10.' } }),
    async handler({ limit = 10 }, { signal }) {
      const { tab, results } = await readResults(signal);
      const shown = results.slice(0, limit).map((result) => ({ ...result, url: oneLine(result.url, MAX_SHOWN_URL) }));
      return { tab: describeTab(tab), total: results.length, results: shown };
    },
  });

  const openSearchResult = createTool<{ rank: number; newTab?: boolean }>({
    name: 'openSearchResult',
    title: 'Open a search result',
    description: 'Opens one of the results that getSearchResults gives, and waits until it has loaded.',
    category,
    annotations: OPENS,
    inputSchema: objectSchema(
      {
        rank: { type: 'integer', minimum: 1, description: '1 is the first.' },
        newTab: { type: 'boolean', description: 'Default true, which keeps the results.' },
      },
      'rank',
    ),
    async handler({ rank, newTab = true }, { signal }) {
      const { tab, results } = await readResults(signal);
      const result = results[rank - 1];
      if (!result) throw new Error(`There is no result ${rank}: the page shows ${results.length}.`);
      return visit(toWebAddress(result.url), { tab, newTab }, gateway, signal);
    },
  });

  return [chromeSearch, getSearchResults, openSearchResult];
}
