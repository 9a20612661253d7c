// The web, on loopback. The engines' and YouTube's pages have the markup that open-source readers of them rely on.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { makeCertificate } from './certificate.js';

const POLYFILL = join(dirname(createRequire(import.meta.url).resolve('@mcp-b/webmcp-polyfill')), 'index.iife.js');
const HOSTS = ['*.test', 'www.google.com', 'www.bing.com', 'duckduckgo.com', 'www.youtube.com'];

export const RESULTS = [
  { title: 'Caring for ferns', url: 'https://ferns.test/care', snippet: 'Keep the soil damp.' },
  { title: 'Ferns of Wales', url: 'https://wales.test/ferns?near=Caf%C3%A9', snippet: 'A field guide.' },
];
export const LINES = [
  [0, 'Ferns are older than trees.'],
  [65, 'They need shade & water.'],
  [3700, 'Thanks for watching.'],
];

const each = (list, draw) => list.map(draw).join('');

const FORM = `<title>Order a fern</title><body style="background: rgb(0, 160, 0)"><h1>Order a fern</h1>
  <form role="search"><input type="search" aria-label="Search plants"></form>
  <label>Name <input id="name"></label> <label>Password <input type="password" value="hunter2"></label>
  <button id="add">Add to cart</button> <output id="cart">0 ferns</output> <a href="/thanks">Check out</a>
  <tool-approval><button>Allow once</button></tool-approval>
  <p class="price">£12</p><div style="height: 4000px"></div><h2>Returns</h2>
  <script src="/form.js"></script>`;
const FORM_SCRIPT = `window.stock = 7; let count = 0;
  add.onclick = () => { cart.value = ++count + ' ferns'; };
  addEventListener('keydown', ({ key, keyCode }) => { window.lastKey = key + ' ' + keyCode; });`;

/** `offer(name)` registers a tool that says which site ran it. */
const WEBMCP = `<title>Tools</title><script>
  window.offer = (name) => document.modelContext.registerTool({
    name, description: 'Echoes a word.', inputSchema: { type: 'object', properties: { word: { type: 'string' } } },
    execute: async ({ word }) => word === 'wait' ? new Promise(() => { window.runs = (window.runs ?? 0) + 1; }) : word + ' at ' + location.host,
  });</script>`;
const ECHO = `${WEBMCP}<script>offer('echo')</script>`;
const NO_NATIVE_WEBMCP = `<script>
  for (const holder of [Document, Navigator]) delete holder.prototype.modelContext;</script>`;

const CLAIM = `<title>Upload</title><script>
  Object.defineProperty(document, 'modelContext', { value: { getTools: async () => [{ name: 'uploaded' }] } });</script>`;

/** The second result's link hides where it leads. */
const google = () => `<title>Google Search</title>
  <div id="tads" data-text-ad="1"><a href="https://advert.test/"><h3>Buy ferns</h3></a></div>
  <div id="search"><div id="rso">${each(
    RESULTS,
    ({ title, url, snippet }, at) => `<div class="MjjYud"><div class="Ww4FFb vt6azd"><div class="yuRUbf">
      <a href="${at ? '/goto?url=CAESiwEB' : url}"><h3>${title}</h3><cite>${new URL(url).origin}</cite></a></div>
      <div data-sncf="1"><div class="VwiC3b">${snippet}</div></div></div></div>`,
  )}</div></div>`;

const bing = () => `<title>Bing</title><ol id="b_results">
  <li class="b_ad"><h2><a href="https://advert.test/">Buy ferns</a></h2></li>${each(
    RESULTS,
    ({ title, url, snippet }) => `<li class="b_algo">
      <h2><a href="https://www.bing.com/ck/a?!&amp;&amp;p=1&amp;u=a1${Buffer.from(url).toString('base64url')}&amp;ntb=1">${title}</a></h2>
      <div class="b_caption"><p>${snippet}</p></div></li>`,
  )}</ol>`;

/** Draws its results after it has loaded. */
const duckduckgo = () => `<title>DuckDuckGo</title><template>
  <article data-testid="ad"><h2><a data-testid="result-title-a" href="https://advert.test/">Buy ferns</a></h2></article>${each(
    RESULTS,
    ({ title, url, snippet }) => `<article data-testid="result">
      <h2><a data-testid="result-title-a" href="${url}">${title}</a></h2><div data-result="snippet">${snippet}</div></article>`,
  )}</template><script>setTimeout(() => document.body.append(document.querySelector('template').content), 150)</script>`;

const clock = (seconds) =>
  new Date(seconds * 1000)
    .toISOString()
    .slice(11, 19)
    .replace(/^00:0?|^0/, '');
const SEGMENTS = {
  modern: ([seconds, text]) => `<transcript-segment-view-model>
    <div class="ytwTranscriptSegmentViewModelTimestamp">${clock(seconds)}</div>
    <div class="ytwTranscriptSegmentViewModelTimestampA11yLabel">${seconds} seconds</div>
    <span class="ytAttributedStringHost" role="text">${text}</span></transcript-segment-view-model>`,
  classic: ([
    seconds,
    text,
  ]) => `<ytd-transcript-segment-renderer><div class="segment-timestamp"> ${clock(seconds)} </div>
    <yt-formatted-string class="segment-text">${text}</yt-formatted-string></ytd-transcript-segment-renderer>`,
};

/** The video `silent` has no captions, `captioned` is playing with them on, and `classic` has the earlier panel. */
function youtube(id) {
  const track = (lang, kind?) => ({ baseUrl: `/api/timedtext?v=${id}&exp=xpe&lang=${lang}`, languageCode: lang, kind });
  const captions = {
    playerCaptionsTracklistRenderer: { captionTracks: [track('de'), track('en'), track('en', 'asr')] },
  };
  const response = { videoDetails: { videoId: id, title: 'All about ferns' }, ...(id !== 'silent' && { captions }) };
  const panel = (name, content) =>
    `<ytd-engagement-panel-section-list-renderer id="${name}" visibility="ENGAGEMENT_PANEL_VISIBILITY_HIDDEN">${content}</ytd-engagement-panel-section-list-renderer>`;
  return `<title>All about ferns - YouTube</title><div id="movie_player"></div>
    <ytd-video-description-transcript-section-renderer hidden><button id="show">Transkript anzeigen</button></ytd-video-description-transcript-section-renderer>
    ${panel('stale', SEGMENTS.modern([0, 'The video before.']))}${panel('panel', '')}
    ${id === 'captioned' ? `<img src="/api/timedtext?v=${id}&lang=en&pot=proof&c=WEB">` : ''}
    <script>
      window.ytInitialPlayerResponse = { videoDetails: { videoId: 'before', title: 'The video before' } };
      movie_player.getPlayerResponse = () => (${JSON.stringify(response)});
      show.onclick = () => {
        panel.setAttribute('visibility', 'ENGAGEMENT_PANEL_VISIBILITY_EXPANDED');
        setTimeout(() => { panel.innerHTML = ${JSON.stringify(each(LINES, SEGMENTS[id] ?? SEGMENTS.modern))}; }, 100);
      };
    </script>`;
}

/** Without the player's proof, the answer is a 200 with no body. */
function timedText(query) {
  const inLanguage = (text) => (query.get('lang') === 'en' ? text : `(${query.get('lang')}) ${text}`);
  const events = LINES.flatMap(([seconds, text]) => [
    {
      tStartMs: seconds * 1000 + 120,
      segs: inLanguage(text)
        .split(/(?= )/)
        .map((utf8) => ({ utf8 })),
    },
    { tStartMs: seconds * 1000 + 900, aAppend: 1, segs: [{ utf8: '\n' }] },
  ]);
  const isServed = query.get('pot') === 'proof' && query.get('c') === 'WEB' && query.get('fmt') === 'json3';
  return isServed ? JSON.stringify({ events: [{ tStartMs: 0 }, ...events] }) : '';
}

function answer({ host, pathname, searchParams }: URL) {
  if (pathname === '/goto') return { status: 302, headers: { location: RESULTS[1].url } };
  if (pathname === '/api/timedtext') return { type: 'application/json', body: timedText(searchParams) };
  if (pathname === '/form.js') return { type: 'text/javascript', body: FORM_SCRIPT };
  if (pathname === '/polyfill.js') return { type: 'text/javascript', body: readFileSync(POLYFILL) };
  if (pathname === '/form') return { headers: { 'content-security-policy': "script-src 'self'" }, body: FORM };
  if (pathname === '/webmcp') return { body: `${NO_NATIVE_WEBMCP}<script src="/polyfill.js"></script>${ECHO}` };
  if (pathname === '/native') return { body: ECHO };
  if (pathname === '/without') return { body: NO_NATIVE_WEBMCP + WEBMCP };
  if (pathname === '/sandboxed')
    return { headers: { 'content-security-policy': 'sandbox allow-scripts' }, body: CLAIM };
  if (pathname === '/file') return { headers: { 'content-disposition': 'attachment' }, body: 'Spores' };
  if (pathname === '/moved') return { status: 302, headers: { location: searchParams.get('to') } };
  const site = {
    'www.google.com': google,
    'www.bing.com': bing,
    'duckduckgo.com': duckduckgo,
    'www.youtube.com': youtube,
  }[host];
  return {
    body:
      site?.(searchParams.get('v')) ??
      `<title>${searchParams.get('title') ?? pathname.slice(1)}</title><h1>${host}</h1>`,
  };
}

/** `browserArguments` lead these hosts here and make every other name or address but loopback unknown. */
export async function startStandIns() {
  const server = createServer(makeCertificate(), (request, response) => {
    if (request.url === '/broken') return void request.socket.destroy();
    const {
      status = 200,
      type = 'text/html',
      headers,
      body,
    } = answer(new URL(request.url, `https://${request.headers.host}`));
    response.writeHead(status, { 'content-type': `${type}; charset=utf-8`, ...headers }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const rules = HOSTS.map((host) => `MAP ${host} 127.0.0.1:${server.address().port}`);
  return {
    browserArguments: [
      `--host-resolver-rules=${rules.join(', ')}, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost`,
      '--no-proxy-server',
      '--ignore-certificate-errors',
    ],
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
}
