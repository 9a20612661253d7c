import { createTool } from 'toolbay/page';
import type { SearchResult } from '../messages.js';
import { DEFAULT_LAYOUT, findLayout, type ResultLayout } from '../search-engines.js';
import { oneLine } from '../text.js';
import { pollFor } from '../waiting.js';

const MAX_RESULTS = 100;
/** Some engines draw their results after the page has loaded. */
const WAIT_MS = 5000;

function decodeBase64Url(text: string): string | undefined {
  try {
    const bytes = atob(text.replaceAll('-', '+').replaceAll('_', '/'));
    return new TextDecoder().decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)));
  } catch {
    return undefined;
  }
}

/** Where an engine's redirect leads, if it says. Google's `/goto` does not, and is followed as it is. */
function destinationOf({ href, origin, pathname, search }: HTMLAnchorElement): string {
  if (origin !== location.origin) return href;
  const query = new URLSearchParams(search);
  if (pathname === '/url') return query.get('q') || query.get('url') || href;
  return (pathname === '/ck/a' && decodeBase64Url(query.get('u')?.slice(2) ?? '')) || href;
}

function findResults(layout: ResultLayout): SearchResult[] | undefined {
  const byUrl = new Map<string, SearchResult>();
  for (const title of document.querySelectorAll(layout.title)) {
    const link = title.closest('a') ?? title.querySelector('a');
    if (!link || !title.checkVisibility() || (layout.advert && title.closest(layout.advert))) continue;
    const url = destinationOf(link);
    if (!/^https?:\/\//.test(url) || byUrl.has(url)) continue;
    const textAt = (selector: string, length: number): string | undefined =>
      oneLine(title.closest(layout.box)?.querySelector(selector)?.textContent, length) || undefined;
    byUrl.set(url, {
      rank: byUrl.size + 1,
      title: oneLine(title.textContent, 300),
      url,
      shownAs: url.startsWith(`${location.origin}/`) ? textAt('cite', 200) : undefined,
      snippet: textAt(layout.snippet, 500),
    });
    if (byUrl.size === MAX_RESULTS) break;
  }
  return byUrl.size > 0 ? [...byUrl.values()] : undefined;
}

export const readSearchResults = createTool({
  name: 'readSearchResults',
  description: 'Reads the results that this page shows.',
  async handler(_args, { signal }) {
    const results = await pollFor(() => findResults(findLayout(location.href) ?? DEFAULT_LAYOUT), WAIT_MS, signal);
    if (results) return { results };
    throw new Error(
      'The page shows no results that can be read. There may be none, or it may be asking for consent or a CAPTCHA. readPageContent shows what it says.',
    );
  },
});
