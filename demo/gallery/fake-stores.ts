// Stores that hold one state still, so that the gallery can show it. Each is the local store with one part replaced.
import { GatewayError, type Group } from 'toolbay/client';
import type { ToolStore } from 'toolbay/elements';
import { createLocalStore, type LocalTool } from 'toolbay/elements/local-store';

const TABS = 'Tabs & Navigation';

export const SAMPLE_TOOLS: LocalTool[] = [
  { name: 'getActiveTab', category: TABS, description: 'Reads the title and address of the tab in front.' },
  { name: 'navigateTo', category: TABS, description: 'Opens an address in the current tab.' },
  {
    name: 'executeScript',
    category: TABS,
    description: 'Runs JavaScript.',
    locked: 'Allow scripts in Settings first.',
  },
  { name: 'createReminder', category: 'Reminders', description: 'Reminds you of something at a set time.' },
  { name: 'listReminders', category: 'Reminders', description: 'Lists the reminders that are still to come.' },
  { name: 'search_pages', server: 'Docs', title: 'Search pages', description: 'Finds pages by words in their text.' },
  { name: 'read_page', server: 'Docs', title: 'Read a page', description: 'Gives one page as Markdown.' },
  { name: 'list_issues', server: 'Tracker', description: 'Lists open issues, newest first.' },
  { name: 'create_issue', server: 'Tracker', description: 'Files an issue with a title and a body.' },
  { name: 'search_issues', server: 'Tracker', description: 'Finds issues by label, author or text.' },
];

const never = <Value>(): Promise<Value> => new Promise(() => {});

export const problem = (status: number, code: string, detail = ''): GatewayError =>
  new GatewayError({ type: 'about:blank', title: code, status, code, detail });

export const sample = (tools = SAMPLE_TOOLS, warnAbove?: number): ToolStore =>
  createLocalStore({ tools, key: null, warnAbove });

/** Without the page's WebMCP tools. */
export const only = (tools: LocalTool[]): ToolStore => ({ ...sample(tools), getGroup: never });

export const loading = (): ToolStore => ({ ...sample(), listTools: never });

export function failing(error: Error, { afterLoading = false } = {}): ToolStore {
  const store = only(SAMPLE_TOOLS.filter((tool) => tool.server));
  return {
    ...(afterLoading ? refusing(error, store) : store),
    subscribe(handlers) {
      if (afterLoading) queueMicrotask(() => handlers.open?.());
      const timer = setTimeout(() => handlers.error?.(error));
      return { retry() {}, close: () => clearTimeout(timer) };
    },
  };
}

export function refusing(error: Error, store = sample()): ToolStore {
  const refuse = (): Promise<never> => new Promise((_, reject) => setTimeout(reject, 400, error));
  return { ...store, setGroup: refuse, setGroupTools: refuse, setMode: refuse };
}

/** With one more server, which has no tools. */
export function withServer(server: Pick<Group, 'title' | 'status' | 'error'>): ToolStore {
  const store = sample();
  return {
    ...store,
    async listTools() {
      const catalog = await store.listTools();
      return { ...catalog, groups: [...catalog.groups, { id: `mcp:${server.title}`, source: 'mcp', ...server }] };
    },
  };
}

export function large(count: number): ToolStore {
  const verbs = ['List', 'Create', 'Update', 'Archive', 'Export'];
  const nouns = ['invoices', 'orders', 'customers', 'shipments', 'refunds', 'reports', 'coupons'];
  return only(
    Array.from({ length: count }, (_, index) => {
      const action = `${verbs[index % verbs.length]} ${nouns[index % nouns.length]}`;
      return {
        name: `${action.toLowerCase().replace(' ', '_')}_${index + 1}`,
        description: `${action} of branch ${index + 1}.`,
        server: `Region ${Math.floor(index / 500) + 1}`,
      };
    }),
  );
}
