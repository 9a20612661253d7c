// The limits on how the Chromium extension finds and keeps a site's tools.
import { runInNewContext } from 'node:vm';
import { describe, vi } from 'vitest';
import { TOOLS_CHANGED, WEBMCP_HOST } from '../../extensions/chromium/messages.js';
import { type ActiveSite, SiteTools } from '../../extensions/chromium/worker/site-tools.js';
import { MIB, paddedTo, tryBothSides } from './both-sides.js';
import { GATEWAY, standIn, tabOf } from './chromium-stand-in.js';
import { goToMillisecond, stopClock } from './page-clock.js';

/** A page's globals. With `list`, it has WebMCP. */
function pageAt(url, list?) {
  const location = new URL(url);
  const page = { location, origin: location.origin, document: new EventTarget(), navigator: {} };
  return { ...page, Event, setTimeout, chrome: {}, ...(list && { [Symbol.for(WEBMCP_HOST)]: { list } }) };
}

function startBrowsing() {
  const tab = tabOf(1);
  const { scripting } = standIn([tab]);
  let shown: ActiveSite | undefined;
  const sites = new SiteTools(GATEWAY, (site) => {
    shown = site;
  });
  return async function visit(page) {
    tab.url = page.location.href;
    // As in the browser, the function travels as text.
    scripting.executeScript = async ({ func, args }) => [
      { documentId: tab.url, result: runInNewContext(`(${func})`, page)(...args) },
    ];
    await sites.refresh();
    return shown;
  };
}

describe("a site's tools", () =>
  tryBothSides([
    [
      'their JSON',
      MIB,
      async (n) => {
        const list = JSON.stringify(paddedTo(n, (description) => [{ name: 'a', description }]));
        return (await startBrowsing()(pageAt('https://a.example', () => list))).problem;
      },
      '1 MiB',
    ],
    [
      'the sites whose lists are cached',
      50,
      async (n) => {
        const visit = startBrowsing();
        const list = vi.fn(() => '[{"name":"a"}]');
        for (let at = 0; at <= n; at++) await visit(pageAt(`https://s${at % n}.example`, list));
        return list.mock.calls.length === n ? undefined : 'the first is read again';
      },
      'read again',
    ],
    [
      'the time in which a polyfill is looked for',
      30_000,
      async (n) => {
        stopClock();
        const page = pageAt('https://a.example');
        const found = vi.fn();
        page.document.addEventListener(TOOLS_CHANGED, found);
        await startBrowsing()(page);
        await goToMillisecond(n);
        page.document.modelContext = { getTools() {} };
        await vi.runAllTimersAsync();
        return found.mock.calls.length > 0 ? undefined : 'missed';
      },
      'missed',
    ],
  ]));
