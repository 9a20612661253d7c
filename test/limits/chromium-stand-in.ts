// What the extension's worker asks of the browser, answered from memory. `test/chromium` has the real one.
import { onTestFinished, vi } from 'vitest';
import { createBrowserTools } from '../../extensions/chromium/worker/tools/index.js';

export const GATEWAY = 'https://gateway.example';
export const tabOf = (id, more?) => ({
  id,
  windowId: 1,
  groupId: -1,
  title: '',
  url: `https://s${id}.example/`,
  ...more,
});

/** Stands in for the browser until the test ends. The first tab is the active one. */
export function standIn(tabs = [tabOf(1)], more = {}) {
  const chrome = {
    storage: { session: { get: async () => ({}), set: async () => {} } },
    windows: { getLastFocused: async () => ({ id: 1 }) },
    tabGroups: { query: async () => [] },
    tabs: { query: async () => tabs, get: async () => tabs[0], update: async () => tabs[0] },
    scripting: {
      async executeScript() {
        const { href: url, origin } = new URL(tabs[0].url);
        return [{ documentId: url, result: { url, origin, hasScript: true } }];
      },
    },
    ...more,
  };
  vi.stubGlobal('chrome', chrome);
  onTestFinished(() => vi.unstubAllGlobals());
  return chrome;
}

const tools = createBrowserTools({ gateway: GATEWAY, isGranted: () => true, allowsScripts: () => true });

/** A tool's answer, or `{ refusal }`. */
export async function call(name, args = {}) {
  const tool = tools.find((each) => each.name === name);
  const { isError, content, structuredContent } = await tool.run(args, { signal: new AbortController().signal });
  return isError ? { refusal: content[0].text } : (structuredContent ?? {});
}
