import { createLocalStore, type LocalTool } from '../state/local-store.js';

export const TOOLS: LocalTool[] = [
  { name: 'getActiveTab', description: 'Reads the tab in front.', category: 'Tabs' },
  { name: 'navigateTo', description: 'Opens an address.', category: 'Tabs' },
  { name: 'executeScript', description: 'Runs a script.', category: 'Tabs', locked: 'Allow scripts first.' },
  { name: 'search', description: 'Finds pages.', server: 'docs' },
  { name: 'read_page', title: 'Read a page', description: 'Gives a résumé of one page.', server: 'docs' },
];

/** A store that forgets with the test. */
export const memoryStore = (tools = TOOLS, warnAbove?: number) => createLocalStore({ tools, key: null, warnAbove });

export const manyTools = (count: number, servers = 1): LocalTool[] =>
  Array.from({ length: count }, (_, index) => ({
    name: `tool_${index}`,
    description: `Does job number ${index}.`,
    server: `server${Math.floor((index * servers) / count)}`,
  }));
