// Stand-ins for SearXNG's `GET /search?format=json` and Brave's `GET /res/v1/web/search`, with their parameters and
// refusals. Each is given its whole index, and finds the hits whose title or snippet has a word of the query.
import { gzipSync } from 'node:zlib';
import { listenOnLoopback } from '../servers/loopback.js';

export const BRAVE_KEY = 'BSA-a-key-for-tests';

const matching = (hits, query) =>
  hits.filter(({ title, snippet }) =>
    query.split(/\s+/).some((word) => `${title} ${snippet}`.toLowerCase().includes(word.toLowerCase())),
  );

async function start(answer) {
  const requests = [];
  const server = await listenOnLoopback((request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://stand-in');
    const parameters = Object.fromEntries(searchParams);
    requests.push(parameters);
    const [status, body] = answer(pathname, parameters, request.headers);
    if (typeof body === 'string') return response.writeHead(status, { 'content-type': 'text/html' }).end(body);
    const packs = request.headers['accept-encoding']?.includes('gzip');
    response.writeHead(status, { 'content-type': 'application/json', ...(packs && { 'content-encoding': 'gzip' }) });
    response.end(packs ? gzipSync(JSON.stringify(body)) : JSON.stringify(body));
  });
  return { url: new URL(server.url).origin, requests, close: server.close };
}

/** `hits` are `{ title, url, snippet }`. Pass the result's `url` as `search.searxngUrl`. */
export function startSearxng(hits, { formats = ['html', 'json'], failedEngines = [] } = {}) {
  return start((path, { q, format = 'html', time_range }) => {
    if (path !== '/search' && path !== '/') return [404, 'Page not found'];
    if (!formats.includes(format)) return [403, 'Forbidden'];
    if (format !== 'json') return [200, '<!DOCTYPE html><title>SearXNG</title>'];
    if (!q) return [400, { error: 'No query' }];
    if (![undefined, 'day', 'week', 'month', 'year'].includes(time_range)) return [400, { error: 'Invalid value' }];
    const results = matching(hits, q).map(({ title, url, snippet }) => ({
      url,
      title,
      content: snippet,
      engine: 'bing',
    }));
    const rest = { answers: [], corrections: [], infoboxes: [], suggestions: [] };
    return [200, { query: q, results, ...rest, unresponsive_engines: failedEngines }];
  });
}

/** Pass the result's `url` as `search.braveUrl`, and `BRAVE_KEY` as `search.braveApiKey`. */
export function startBrave(hits, { quota = Number.POSITIVE_INFINITY } = {}) {
  const refusal = (status, code) => [status, { type: 'ErrorResponse', error: { status, code, detail: code } }];
  let used = 0;
  return start((path, { q = '', count = '20', freshness = 'py', text_decorations }, headers) => {
    if (path !== '/res/v1/web/search') return [404, 'Not found'];
    if (headers['x-subscription-token'] !== BRAVE_KEY) return refusal(422, 'SUBSCRIPTION_TOKEN_INVALID');
    const fits = q && q.length <= 400 && q.split(/\s+/).length <= 50 && count >= 1 && count <= 20;
    if (!fits || !/^p[dwmy]$/.test(freshness)) return refusal(422, 'VALIDATION');
    if (++used > quota) return refusal(429, 'RATE_LIMITED');
    const results = matching(hits, q)
      .slice(0, Number(count))
      .map(({ title, url, snippet }) => {
        const escaped = snippet.replaceAll('&', '&amp;').replaceAll("'", '&#x27;');
        return { title, url, description: text_decorations === 'false' ? escaped : `<strong>${escaped}</strong>` };
      });
    return [200, { type: 'search', query: { original: q }, ...(results[0] && { web: { type: 'search', results } }) }];
  });
}
