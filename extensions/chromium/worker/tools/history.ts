import { createTool, type Tool } from 'toolbay/page';
import { oneLine } from '../../text.js';
import { toWebAddress } from '../addresses.js';
import { MAX_SHOWN_URL } from '../tabs.js';
import { ADDRESS, limitOf, objectSchema, READS, WORDS } from './schemas.js';
import { gateOn, type ToolSettings } from './tool-settings.js';

const TIME = { type: 'string', maxLength: 40, description: "ISO 8601. Without an offset, in the user's time zone." };

function parseTime(name: string, text: string): number {
  const day = /^\d{4}-\d\d-\d\d(?=T|$)/.exec(text)?.[0];
  // `Date` takes a day alone for UTC, a time without an offset for local, and 31 February for a day in March.
  const time = Date.parse(text === day ? `${text}T00:00` : text);
  const isRealDay = day !== undefined && new Date(day).toJSON()?.startsWith(day);
  if (!isRealDay || Number.isNaN(time))
    throw new Error(`${name} must be a day or a time, such as 2030-01-31 or 2030-01-31T09:00.`);
  return time;
}

const timeOf = (ms = 0): string => new Date(ms).toISOString();

export function createHistoryTools(settings: ToolSettings): Tool[] {
  const shared = { category: 'History', annotations: READS, gate: gateOn(settings, 'history') };

  const searchHistory = createTool<{ query?: string; since?: string; before?: string; limit?: number }>({
    ...shared,
    name: 'searchHistory',
    title: 'Search history',
    description: 'Finds pages that the user has visited, the latest first. With no query, lists them all.',
    inputSchema: objectSchema({ query: WORDS, since: TIME, before: TIME, limit: limitOf(25) }),
    async handler({ query = '', since, before, limit = 25 }) {
      const found = await chrome.history.search({
        text: query,
        // Left out, it would mean the last 24 hours.
        startTime: since === undefined ? 0 : parseTime('since', since),
        endTime: before === undefined ? undefined : parseTime('before', before),
        maxResults: limit + 1,
      });
      const pages = found.slice(0, limit).map(({ title, url, lastVisitTime, visitCount }) => ({
        title: oneLine(title, 300),
        url: oneLine(url, MAX_SHOWN_URL),
        lastVisit: timeOf(lastVisitTime),
        visits: visitCount,
      }));
      return { pages, hasMore: found.length > limit };
    },
  });

  const getUrlVisits = createTool<{ url: string; limit?: number }>({
    ...shared,
    name: 'getUrlVisits',
    title: 'List visits to a page',
    description: 'Tells when and how the user came to one exact address, the latest first.',
    inputSchema: objectSchema({ url: ADDRESS, limit: limitOf(25) }, 'url'),
    async handler({ url: given, limit = 25 }) {
      const url = toWebAddress(given).href;
      const all = (await chrome.history.getVisits({ url })).sort((a, b) => (b.visitTime ?? 0) - (a.visitTime ?? 0));
      const visits = all
        .slice(0, limit)
        .map(({ visitTime, transition }) => ({ at: timeOf(visitTime), by: transition }));
      return { url: oneLine(url, MAX_SHOWN_URL), total: all.length, visits };
    },
  });

  return [searchHistory, getUrlVisits];
}
