// How much the Chromium extension's tools put in one answer.
import { describe, expect, vi } from 'vitest';
import { readTranscript } from '../../extensions/chromium/content/transcript.js';
import { type Limit, times, tryBothSides, x } from './both-sides.js';
import { call, standIn, tabOf } from './chromium-stand-in.js';

const URL_START = 'https://a.example/';
const keptOf = (n, kept) => (kept.length === n ? undefined : `kept ${kept.length}`);

/** A browser in which these pages are open, visited, bookmarked and found by a search. */
function holding(pages) {
  const children = pages.map((page, at) => ({ ...page, id: `b${at}` }));
  const root = { id: 'root', children: [{ id: 'other', folderType: 'other', children }] };
  const chrome = standIn(
    pages.map((page, at) => tabOf(at, page)),
    {
      bookmarks: { getTree: async () => [root] },
      history: { search: async ({ maxResults }) => pages.slice(0, maxResults), getVisits: async () => [...pages] },
    },
  );
  chrome.storage.session.get = async () => ({ lastSearch: { tabId: 0, page: pages[0].url } });
  chrome.tabs.sendMessage = async () => ({ structuredContent: { results: pages } });
  return chrome;
}

describe('how many', () => {
  const onOneSite = (n) => holding(times(n, (at) => ({ title: '', url: URL_START + at })));
  const asked = (tool, list, args?, limit = 1000): Limit => [
    `${tool}'s ${list}`,
    limit,
    async (n) => {
      onOneSite(n + 1);
      const { refusal, ...answer } = await call(tool, { ...args, limit: n });
      if (!refusal) expect(answer[list]).toHaveLength(n);
      return refusal;
    },
  ];
  /** A plan names only so many, but has the ids of all. */
  const planned = (tool, list, ids): Limit => [
    `the titles in ${tool}'s plan`,
    1000,
    async (n) => {
      onOneSite(n);
      const answer = await call(tool, { by: 'site', dryRun: true });
      expect(answer[list][0][ids]).toHaveLength(n);
      return keptOf(n, Object.keys(answer.titles));
    },
  ];
  tryBothSides([
    asked('getAllTabs', 'tabs'),
    asked('searchHistory', 'pages'),
    asked('getUrlVisits', 'visits', { url: URL_START }),
    asked('listBookmarks', 'bookmarks'),
    asked('searchBookmarks', 'bookmarks', { query: 'example' }),
    asked('getSearchResults', 'results', {}, 100),
    planned('organizeBookmarks', 'folders', 'bookmarkIds'),
    planned('organizeTabsByContext', 'groups', 'tabIds'),
    [
      'the tabs that a plan leaves out',
      1000,
      async (n) => {
        standIn(times(n, (at) => tabOf(at)));
        return keptOf(n, (await call('organizeTabsByContext', { by: 'site', dryRun: true })).leftOut);
      },
    ],
    [
      "getBookmarkTree's entries",
      1000,
      async (n) => {
        // The top and its one folder are two.
        onOneSite(n - 2);
        return (await call('getBookmarkTree')).cut;
      },
    ],
  ]);
});

describe('how long', () => {
  const title = (tool, find): Limit => [
    `a title from ${tool}`,
    300,
    async (n) => {
      holding([{ title: x(n), url: URL_START }]).tabGroups.query = async () => [{ title: x(n) }];
      return keptOf(n, find(await call(tool)).title);
    },
  ];
  const address = (tool, find, argsOf = (_url) => ({})): Limit => [
    `an address from ${tool}`,
    1000,
    async (n) => {
      const url = URL_START.padEnd(n, 'x');
      holding([{ title: '', url }]);
      return keptOf(n, find(await call(tool, argsOf(url))).url);
    },
  ];
  const itself = (answer) => answer;
  tryBothSides([
    title('getActiveTab', itself),
    title('getAllTabs', ({ groups }) => groups[0]),
    title('searchHistory', ({ pages }) => pages[0]),
    title('listBookmarks', ({ bookmarks }) => bookmarks[0]),
    address('getActiveTab', itself),
    address('searchHistory', ({ pages }) => pages[0]),
    address('listBookmarks', ({ bookmarks }) => bookmarks[0]),
    address('getSearchResults', ({ results }) => results[0]),
    address('getUrlVisits', itself, (url) => ({ url })),
  ]);
});

describe('a transcript', () => {
  const VIDEO = new URL('https://www.youtube.com/watch?v=a');
  tryBothSides([
    [
      'in one answer',
      30_000,
      async (n) => {
        standIn();
        // With its time and its end, each line has 1,000 characters, and the last has the rest too.
        const lengths = [...times(29, () => 1000), n - 29_000];
        const events = lengths.map((length, at) => ({ tStartMs: at * 1000, segs: [{ utf8: x(length - 8) }] }));
        vi.stubGlobal('location', VIDEO);
        vi.stubGlobal('fetch', async () => Response.json({ events }));
        const video = { title: 'A', tracks: [{ baseUrl: '/api/timedtext', languageCode: 'en' }] };
        const { content } = await readTranscript.run({ video }, { signal: new AbortController().signal });
        return content[0].text.match(/\n(?!\[0:29\] x+$)(.*)$/)?.[1];
      },
      'Pass fromSeconds 29',
    ],
    [
      'its maxChars',
      200_000,
      async (n) => {
        holding([{ url: VIDEO.href }]);
        return (await call('getYouTubeTranscript', { maxChars: n })).refusal;
      },
    ],
  ]);
});
