import { createTool, type Tool, type ToolCallContext } from '../../../../core/create-tool.js';
import type { Config } from '../../../config/types.js';
import { messageOf } from '../../../kernel/errors.js';
import { JobThreads } from '../../../kernel/threads/job-threads.js';
import { fetchPage } from './fetch-page.js';
import { type Hit, providerOf, type Query, search } from './providers.js';
import type { PageJob, PageText } from './read-page.js';

const NEEDS_PROVIDER = 'Needs a search provider: set search.searxngUrl or search.braveApiKey in the gateway’s config.';
const READING_TIMEOUT_MS = 15_000;
const MAX_PAGES_PER_USER = 20;
const MAX_URL_LENGTH = 8000;
/** Hits that deepWebSearch tries in place of those that cannot be read. */
const SPARE_HITS = 3;

const SEARCH_PROPERTIES = {
  query: { type: 'string', pattern: '\\S', maxLength: 400 },
  recency: {
    enum: ['day', 'week', 'month', 'year'],
    description: 'Only pages from the last day, week, month or year.',
  },
};

const integerSchema = (minimum: number, maximum: number, defaultValue: number): object => ({
  type: 'integer',
  minimum,
  maximum,
  default: defaultValue,
});

/** The `search` pack: the web through a search provider, and pages as text. */
export function createSearchTools(settings: Config['search'] = {}): Tool[] {
  const provider = providerOf(settings);
  const shared = {
    category: 'Web search',
    context: 'web-search',
    annotations: { readOnlyHint: true, openWorldHint: true },
    gate: (): string | undefined => (provider ? undefined : NEEDS_PROVIDER),
  };
  const threads = new JobThreads<PageJob, PageText>({
    script: 'search/thread.js',
    activity: 'Reading it',
    timeoutMs: READING_TIMEOUT_MS,
  });
  const activeReads = new Map<string, number>();

  function find(query: Query, signal: AbortSignal): Promise<Hit[]> {
    if (!provider) throw new Error(NEEDS_PROVIDER);
    return search(provider, query, signal);
  }

  async function read(url: string, offset: number, maxLength: number, context: ToolCallContext): Promise<PageText> {
    const { user, signal } = context;
    const active = activeReads.get(user) ?? 0;
    if (active >= MAX_PAGES_PER_USER)
      throw new Error(`${active} pages are being read for you already. Try again later.`);
    activeReads.set(user, active + 1);
    try {
      const page = await fetchPage(url, settings.allowPrivateAddresses ?? false, signal);
      return await threads.run({ ...page, offset, maxLength }, context);
    } finally {
      const left = (activeReads.get(user) as number) - 1;
      if (left > 0) activeReads.set(user, left);
      else activeReads.delete(user);
    }
  }

  const webSearch = createTool<Omit<Query, 'limit'> & { limit?: number }>({
    ...shared,
    name: 'webSearch',
    title: 'Search the web',
    description: 'Search the web. Gives titles, addresses and snippets, best first.',
    inputSchema: {
      type: 'object',
      properties: { ...SEARCH_PROPERTIES, limit: integerSchema(1, 20, 8) },
      required: ['query'],
    },
    handler: async ({ query, recency, limit = 8 }, { signal }) => ({
      results: await find({ query, recency, limit }, signal),
    }),
  });

  const retrieve = createTool<{ url: string; offset?: number; maxLength?: number }>({
    ...shared,
    name: 'retrieve',
    title: 'Read a web page',
    description: 'Read a web page as text. When the result has a nextOffset, pass that as offset to read on.',
    inputSchema: {
      type: 'object',
      properties: {
        url: { type: 'string', maxLength: MAX_URL_LENGTH },
        offset: { type: 'integer', minimum: 0, default: 0 },
        maxLength: integerSchema(100, 100_000, 20_000),
      },
      required: ['url'],
    },
    handler: ({ url, offset = 0, maxLength = 20_000 }, context) =>
      read(url, offset, maxLength, context).catch((error) => {
        throw new Error(`The page was not read. ${messageOf(error)}`);
      }),
  });

  const deepWebSearch = createTool<Omit<Query, 'limit'> & { pages?: number; maxLength?: number }>({
    ...shared,
    name: 'deepWebSearch',
    title: 'Search and read',
    description: 'Search the web and read the best hits. Gives each page’s text with its address, to cite.',
    inputSchema: {
      type: 'object',
      properties: {
        ...SEARCH_PROPERTIES,
        pages: integerSchema(1, 5, 3),
        maxLength: { ...integerSchema(100, 20_000, 6000), description: 'Characters of each page.' },
      },
      required: ['query'],
    },
    async handler({ query, recency, pages = 3, maxLength = 6000 }, context) {
      const hits = await find({ query, recency, limit: pages + SPARE_HITS }, context.signal);
      const outcomes: ((Hit & PageText) | (Hit & { error: string }))[] = [];
      const untried = hits.entries();
      let tried = 0;
      const readUntilSuccess = async (): Promise<void> => {
        for (const [rank, hit] of untried) {
          const outcome = await read(hit.url, 0, maxLength, context).catch((error) => ({ error: messageOf(error) }));
          outcomes[rank] = { ...hit, ...outcome };
          context.progress({ progress: ++tried, message: hit.url });
          if (!('error' in outcome)) return;
        }
      };
      await Promise.all(Array.from({ length: pages }, readUntilSuccess));
      return {
        sources: outcomes.filter((outcome) => !('error' in outcome)),
        unread: outcomes.filter((outcome) => 'error' in outcome),
      };
    },
  });

  return [webSearch, retrieve, deepWebSearch];
}
