import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { startGateway } from '../../../../test/support/gateway.js';
import { BRAVE_KEY, startBrave, startSearxng } from '../../../../test/support/search/providers.js';
import { startSmallWeb } from '../../../../test/support/search/small-web.js';
import { listenOnLoopback } from '../../../../test/support/servers/loopback.js';
import { normaliseOptions } from '../../../config/normalise.js';
import { download, withDeadline } from './download.js';
import { createSearchTools } from './search.js';

const HITS = [
  { title: 'Ferns', url: 'https://a.example/', snippet: "A plant's fronds & <spores>" },
  { title: 'Script', url: 'javascript:plant()', snippet: 'plant' },
  { title: 'Moss', url: 'https://b.example/', snippet: 'A small plant' },
];
const REFUSED = /loopback, private or link-local.*"search\.allowPrivateAddresses"/;

async function started(starting) {
  const service = await starting;
  onTestFinished(service.close);
  return service;
}

async function site(listener) {
  const visits = [];
  const { url } = await started(
    listenOnLoopback((request, response) => {
      visits.push(request.url);
      listener(request, response);
    }),
  );
  return { origin: new URL(url).origin, visits };
}

/** Gives a result's data, or its error as text. */
async function run(settings, name, args) {
  const tool = createSearchTools(settings).find((each) => each.name === name);
  const result = await tool.run(args, { user: 'ada', signal: new AbortController().signal, progress() {} });
  return result.isError ? result.content[0].text : result.structuredContent;
}

async function caller(options) {
  const gateway = await started(startGateway({ builtins: ['search'], ...options }));
  return async (name, args) => {
    const response = await fetch(`${gateway.url}/api/tools/${name}/call?context=web-search`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ arguments: args }),
    });
    return response.json();
  };
}

test('the tools are locked until there is a provider, and two providers are refused', async () => {
  const call = await caller({});
  for (const name of ['webSearch', 'retrieve', 'deepWebSearch']) {
    expect((await call(name, {})).detail).toContain('search.searxngUrl');
  }
  expect(() => normaliseOptions({ search: { searxngUrl: 'https://a.example', braveApiKey: 'k' } })).toThrow(
    'Remove one',
  );
});

test('through the gateway, deepWebSearch gives the hits’ text with their sources', async () => {
  const web = await started(startSmallWeb());
  const call = await caller({ search: web.settings });
  const { structuredContent } = await call('deepWebSearch', { query: 'plant' });
  expect(structuredContent).toMatchObject({ sources: web.pages, unread: [] });
});

test('both providers give the same hits, as plain text and web addresses only', async () => {
  const [searxng, brave] = await Promise.all([started(startSearxng(HITS)), started(startBrave(HITS))]);
  for (const settings of [{ searxngUrl: `${searxng.url}/search` }, { braveApiKey: BRAVE_KEY, braveUrl: brave.url }]) {
    const find = (args) => run(settings, 'webSearch', args);
    expect(await find({ query: 'plant &count=0', recency: 'week' })).toEqual({ results: [HITS[0], HITS[2]] });
    expect(await find({ query: 'plant', limit: 1 })).toEqual({ results: [HITS[0]] });
    expect(await find({ query: 'granite' })).toEqual({ results: [] });
  }
  expect(searxng.requests[0]).toMatchObject({ q: 'plant &count=0', time_range: 'week' });
  expect(brave.requests[0]).toMatchObject({ q: 'plant &count=0', freshness: 'pw' });
});

test('a provider’s failure names its cause', async () => {
  const find = (settings) => run(settings, 'webSearch', { query: 'plant' });
  const searxng = async (options) => ({ searxngUrl: (await started(startSearxng([], options))).url });
  expect(await find(await searxng({ formats: ['html'] }))).toContain('search.formats');
  expect(await find(await searxng({ failedEngines: [['bing', 'CAPTCHA']] }))).toContain('bing: CAPTCHA');
  const { url: braveUrl } = await started(startBrave(HITS, { quota: 0 }));
  expect(await find({ braveUrl, braveApiKey: 'wrong' })).toBe(
    'Brave Search does not accept the gateway’s API key (HTTP 422).',
  );
  expect(await find({ braveUrl, braveApiKey: BRAVE_KEY })).toContain('try again later (HTTP 429)');
  const other = await site((_, response) => response.end('<html>'));
  expect(await find({ searxngUrl: other.origin })).toContain('not understood');
});

test('a private address is refused in local mode, even where servers may use one', async () => {
  const inner = await site((_, response) => response.end('Private'));
  const call = await caller({ allowPrivateAddresses: true, search: { searxngUrl: inner.origin } });
  for (const host of ['127.0.0.1', 'localhost', '2130706433', '[::ffff:127.0.0.1]']) {
    const { content } = await call('retrieve', { url: inner.origin.replace('127.0.0.1', host) });
    expect(content[0].text).toMatch(REFUSED);
  }
  expect(inner.visits).toEqual([]);
});

test('each redirect meets the guard', async () => {
  const inner = await site((_, response) => response.end('Private'));
  const targets = { '/inner': inner.origin, '/loop': '/loop', '/other': 'data:text/plain,a' };
  const outer = await site(({ url }, response) => response.writeHead(302, { location: targets[url] }).end());
  const get = (path, allowed) => run({ allowPrivateAddresses: allowed }, 'retrieve', { url: outer.origin + path });
  expect(await get('/inner', [outer.origin])).toMatch(REFUSED);
  expect(inner.visits).toEqual([]);
  expect(await get('/inner', true)).toEqual({ url: `${inner.origin}/`, text: 'Private', totalLength: 7 });
  expect(await get('/loop', true)).toContain('more than 5 times');
  expect(await get('/other', true)).toContain('must start with http');
});

test('what is too large, too slow or not text is refused with its cause', async () => {
  const large = Buffer.alloc(5 * 1024 * 1024 + 1, 'a');
  const { origin } = await site(({ url }, response) => {
    if (url === '/large') response.write(large);
    else if (url === '/packed') response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(large));
    else if (url === '/pdf') response.writeHead(200, { 'content-type': 'application/pdf' }).write('%PDF');
    else if (url === '/slow') response.write('a');
    else response.writeHead(404).end();
  });
  const get = (path) => run({ allowPrivateAddresses: true }, 'retrieve', { url: origin + path });
  expect(await get('/large')).toContain('larger than 5 MiB');
  expect(await get('/packed')).toContain('larger than 5 MiB');
  expect(await get('/pdf')).toContain('It is application/pdf');
  expect(await get('/gone')).toContain('HTTP 404 Not Found');
  const slow = withDeadline(50, new AbortController().signal, (signal) =>
    download(new URL('/slow', origin), { headers: {}, isGuarded: false, signal }),
  );
  await expect(slow).rejects.toThrow('did not finish its answer within');
});

test('deepWebSearch reads the next hit in place of one that is refused, and no more', async () => {
  const inner = await site((_, response) => response.end('Private'));
  const open = await site((_, response) =>
    response.writeHead(200, { 'content-type': 'text/plain; charset="KOI8-R"' }).end(Buffer.from([0xcd, 0xcf, 0xc8])),
  );
  const hits = [inner.origin, `${open.origin}/1`, `${open.origin}/2`].map((url) => ({
    url,
    title: 'plant',
    snippet: '',
  }));
  const settings = { searxngUrl: (await started(startSearxng(hits))).url, allowPrivateAddresses: [open.origin] };
  expect(await run(settings, 'deepWebSearch', { query: 'plant', pages: 1 })).toMatchObject({
    sources: [{ url: hits[1].url, text: 'мох' }],
    unread: [{ url: inner.origin, error: expect.stringMatching(REFUSED) }],
  });
  expect([inner.visits, open.visits]).toEqual([[], ['/1']]);
});
