import { isJsonObject, type JsonObject } from '../../../../core/json.js';
import type { Config } from '../../../config/types.js';
import { messageOf } from '../../../kernel/errors.js';
import { parseJsonObject } from '../../../kernel/read-body.js';
import { IMPLEMENTATION } from '../../../kernel/version.js';
import { download, withDeadline } from './download.js';

const BRAVE_URL = 'https://api.search.brave.com';
const TIMEOUT_MS = 20_000;
const MAX_FIELD_LENGTH = 1000;

export interface Query {
  query: string;
  limit: number;
  /** Only pages from the last day, week, month or year. */
  recency?: 'day' | 'week' | 'month' | 'year';
}

export interface Hit {
  title: string;
  url: string;
  snippet: string;
}

export interface Provider {
  name: string;
  request(query: Query): { url: URL; headers?: Record<string, string> };
  /** What an answer other than 200 means, when it is known. */
  explain(status: number, answer: JsonObject): string | undefined;
  /** Undefined for an answer that is not the provider's. */
  parseHits(answer: JsonObject): { title: unknown; url: unknown; snippet: unknown }[] | undefined;
  /** Gives the text of a title or a snippet. */
  toPlainText?(text: string): Promise<string>;
}

function endpoint(base: string, path: string, parameters: Record<string, string | undefined>): URL {
  const url = new URL(base);
  url.pathname = url.pathname.replace(/(\/search)?\/*$/, path);
  for (const [name, value] of Object.entries(parameters)) if (value) url.searchParams.set(name, value);
  return url;
}

function searxng(base: string): Provider {
  return {
    name: 'SearXNG',
    request({ query, recency }) {
      // "!!" asks SearXNG for a redirect in place of results.
      const q = query.replace(/(^|\s)!!+/g, '$1');
      return { url: endpoint(base, '/search', { q, format: 'json', time_range: recency }) };
    },
    explain(status) {
      if (status === 403) return 'refuses to answer in JSON: add json to search.formats in its settings.yml';
      return status === 401 ? 'wants a user and password in search.searxngUrl' : undefined;
    },
    parseHits({ results, unresponsive_engines: failed }) {
      if (!Array.isArray(results)) return undefined;
      // It answers 200 even when every engine has failed.
      if (results.length === 0 && Array.isArray(failed) && failed.length > 0) {
        const causes = failed.map((entry) => [entry].flat().join(': ')).join('; ');
        throw new Error(`SearXNG found nothing, and these engines failed: ${causes.slice(0, MAX_FIELD_LENGTH)}.`);
      }
      return results.filter(isJsonObject).map(({ title, url, content }) => ({ title, url, snippet: content }));
    },
  };
}

function brave(apiKey: string, base: string): Provider {
  return {
    name: 'Brave Search',
    request: ({ query, limit, recency }) => ({
      url: endpoint(base, '/res/v1/web/search', {
        q: query,
        count: String(limit),
        freshness: recency && `p${recency[0]}`,
        result_filter: 'web',
        text_decorations: 'false',
      }),
      headers: { 'x-subscription-token': apiKey },
    }),
    explain(status, { error }) {
      const isBadKey = isJsonObject(error) && error.code === 'SUBSCRIPTION_TOKEN_INVALID';
      if (isBadKey || status === 401 || status === 403) return 'does not accept the gateway’s API key';
      return status === 422 ? 'refused the query, which may have up to 50 words' : undefined;
    },
    parseHits({ type, web }) {
      // `web` is absent when nothing was found.
      const results = isJsonObject(web) && Array.isArray(web.results) ? web.results.filter(isJsonObject) : [];
      if (type !== 'search') return undefined;
      return results.map(({ title, url, description }) => ({ title, url, snippet: description }));
    },
    async toPlainText(text) {
      if (!text.includes('&')) return text;
      const [node] = (await import('parse5')).parseFragment(text.replaceAll('<', '&lt;')).childNodes;
      return node && 'value' in node ? node.value : text;
    },
  };
}

export function providerOf({ searxngUrl, braveApiKey, braveUrl }: NonNullable<Config['search']>): Provider | undefined {
  if (searxngUrl) return searxng(searxngUrl);
  return braveApiKey?.trim() ? brave(braveApiKey.trim(), braveUrl ?? BRAVE_URL) : undefined;
}

/** The operator chose the address, so it is not guarded. Its error text may describe the account, and is not passed on. */
export async function search(provider: Provider, query: Query, signal: AbortSignal): Promise<Hit[]> {
  const { url, headers: own } = provider.request(query);
  const headers = { accept: 'application/json', 'user-agent': `Toolbay/${IMPLEMENTATION.version}`, ...own };
  const { status, body } = await withDeadline(TIMEOUT_MS, signal, (signal) =>
    download(url, { headers, isGuarded: false, signal }),
  ).catch((error) => {
    throw new Error(`${provider.name} could not be asked. ${messageOf(error)}`);
  });
  const answer = parseJsonObject(body.toString()) ?? {};
  if (status !== 200) {
    const fallback = status === 429 ? 'is limiting the gateway’s searches; try again later' : 'failed';
    throw new Error(`${provider.name} ${provider.explain(status, answer) ?? fallback} (HTTP ${status}).`);
  }
  const found = provider.parseHits(answer);
  if (!found)
    throw new Error(`${provider.name}’s answer was not understood. Check its address in the gateway’s config.`);
  const textOf = async (field: unknown): Promise<string> => {
    const text = typeof field === 'string' ? field.slice(0, MAX_FIELD_LENGTH) : '';
    return (await provider.toPlainText?.(text)) ?? text;
  };
  const hits = new Map<string, Hit>();
  for (const { title, url, snippet } of found) {
    if (hits.size >= query.limit) break;
    if (typeof url !== 'string' || !/^https?:\/\//i.test(url) || hits.has(url)) continue;
    hits.set(url, { title: await textOf(title), url, snippet: await textOf(snippet) });
  }
  return [...hits.values()];
}
