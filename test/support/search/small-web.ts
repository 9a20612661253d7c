import { listenOnLoopback } from '../servers/loopback.js';
import { startSearxng } from './providers.js';

const PAGES = {
  '/ferns': { title: 'Ferns', snippet: 'A plant without flowers.', text: 'Ferns spread by spores.' },
  '/moss': { title: 'Moss', snippet: 'A plant without roots.', text: 'Moss drinks through its leaves.' },
};

/**
 * A site of two pages, and a SearXNG stand-in that finds both for "plant". `settings` is the gateway's `search` key,
 * and `pages` are `{ url, title, snippet, text }`.
 */
export async function startSmallWeb() {
  const site = await listenOnLoopback((request, response) => {
    const page = PAGES[request.url];
    response.writeHead(page ? 200 : 404, { 'content-type': 'text/html; charset=utf-8' });
    response.end(page && `<!doctype html><title>${page.title}</title><nav>Menu</nav><main><p>${page.text}</p></main>`);
  });
  const { origin } = new URL(site.url);
  const pages = Object.entries(PAGES).map(([path, page]) => ({ url: origin + path, ...page }));
  const searxng = await startSearxng(pages);
  return {
    pages,
    settings: { searxngUrl: searxng.url, allowPrivateAddresses: [origin] },
    close: () => Promise.all([site.close(), searxng.close()]),
  };
}
