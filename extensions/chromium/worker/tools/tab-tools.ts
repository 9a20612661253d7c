import { createTool, type Tool } from 'toolbay/page';
import { oneLine } from '../../text.js';
import { chooseWindow, describeTab, findActiveTab, getTab, isLoading, listTabs, matching, type Tab } from '../tabs.js';
import { ID, limitOf, OFFSET, objectSchema, READS, REARRANGES, WORDS } from './schemas.js';

const category = 'Tabs & Navigation';
const MAX_CANDIDATES = 10;

async function findOnly(query: string): Promise<Tab> {
  const tabs = matching(await listTabs(), query);
  if (tabs.length === 1) return tabs[0] as Tab;
  if (tabs.length === 0) throw new Error(`No tab matches ${JSON.stringify(query)}. getAllTabs lists them.`);
  const candidates = tabs.slice(0, MAX_CANDIDATES).map((tab) => JSON.stringify(describeTab(tab)));
  throw new Error([`${tabs.length} tabs match. Pass the id of one as tabId.`, ...candidates].join('\n'));
}

const switchTabs = createTool<{ tabId?: number; query?: string }>({
  name: 'switchTabs',
  title: 'Switch tabs',
  description: 'Brings a tab to the front, where the page tools work. Give its tabId, or a query that matches only it.',
  category,
  annotations: { ...REARRANGES, idempotentHint: true },
  inputSchema: objectSchema({ tabId: ID, query: WORDS }),
  async handler({ tabId, query = '' }) {
    if (tabId === undefined && !query.trim()) throw new Error('Give tabId or query.');
    const tab = await (tabId === undefined ? findOnly(query) : getTab(tabId));
    await chrome.tabs.update(tab.id, { active: true });
    await chooseWindow(tab.windowId);
    return describeTab(tab);
  },
});

const getActiveTab = createTool({
  name: 'getActiveTab',
  title: 'See the active tab',
  description: 'Gives the id, title and address of the tab that the user is looking at.',
  category,
  annotations: READS,
  async handler() {
    const tab = await findActiveTab();
    return { ...describeTab(tab), windowId: tab.windowId, stillLoading: isLoading(tab) || undefined };
  },
});

const getAllTabs = createTool<{ query?: string; offset?: number; limit?: number }>({
  name: 'getAllTabs',
  title: 'List tabs',
  description: 'Lists the open tabs of every window, and their groups.',
  category,
  annotations: READS,
  inputSchema: objectSchema({ query: WORDS, offset: OFFSET, limit: limitOf(200) }),
  async handler({ query, offset = 0, limit = 200 }) {
    const [all, groups, active] = await Promise.all([listTabs(), chrome.tabGroups.query({}), findActiveTab()]);
    const found = matching(all, query);
    const tabs = found.slice(offset, offset + limit).map((tab) => ({
      ...describeTab(tab),
      windowId: tab.windowId,
      active: tab.id === active.id || undefined,
      pinned: tab.pinned || undefined,
      groupId: tab.groupId < 0 ? undefined : tab.groupId,
    }));
    return {
      total: found.length,
      tabs,
      groups: groups.map(({ id, title, color }) => ({ id, title: oneLine(title, 300), color })),
    };
  },
});

export const TAB_TOOLS: readonly Tool[] = [switchTabs, getActiveTab, getAllTabs];
