// What opening the picker, a keystroke and a switch cost with 100 tools and with 10,000. Needs `npm run build`.
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { cpus } from 'node:os';
import { gzipSync } from 'node:zlib';
import { chromium } from 'playwright';
import { findBrowser } from '../../scripts/find-browser.mjs';

const FRAME_MS = 16;
const MAX_RATIO = 2;
/** How many servers hold the 100 tools, and how many the 10,000. */
const SHAPES = { 'one server': [1, 1], 'ten servers': [10, 10], 'ten tools a server': [10, 1000] };

const BUILT = new URL('../../dist/browser/', import.meta.url);
const script = (url) => ['text/javascript', readFileSync(url)];
const chunks = readdirSync(new URL('elements', BUILT)).map((name) => `elements/${name}`);
const FILES = {
  '/': ['text/html', '<!doctype html><script type="module" src="elements.js"></script>'],
  '/measure.js': script(new URL('measure.js', import.meta.url)),
  ...Object.fromEntries(['elements.js', ...chunks].map((path) => [`/${path}`, script(new URL(path, BUILT))])),
};

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** By action, the ms with 100 tools and with 10,000. `tts` is the thread's CPU time, which other programs do not add to. */
function costsIn(trace) {
  const marks = trace.filter(({ name }) => /^(\d+ \w+|done)$/.test(name)).sort((a, b) => a.ts - b.ts);
  const timesOf = (label) =>
    marks.flatMap((mark, at) => (mark.name === label ? (marks[at + 1].tts - mark.tts) / 1000 : []));
  const both = (action) => [100, 10_000].map((count) => median(timesOf(`${count} ${action}`)));
  const keys = [...new Set(marks.flatMap(({ name }) => name.match(/key\d+/) ?? []))].map(both);
  const overKeys = (pick) => [0, 1].map((size) => pick(keys.map((pair) => pair[size])));
  return {
    'first opening': both('opening'),
    'expanding a group': both('expanding'),
    switch: both('switch'),
    'keystroke, median': overKeys(median),
    'keystroke, slowest': overKeys((times) => Math.max(...times)),
    'keystroke, the one that grows most': keys.toSorted(([a, b], [c, d]) => d / c - b / a)[0],
  };
}

const server = createServer((request, response) => {
  const [type, body] = FILES[request.url] ?? [];
  if (!type) return response.writeHead(404).end();
  response.writeHead(200, { 'content-type': type }).end(body);
});
await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
const browser = await chromium.launch({ executablePath: findBrowser() });

const rows = [];
try {
  for (const [shape, servers] of Object.entries(SHAPES)) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
    await browser.startTracing(page, { categories: ['blink.user_timing'] });
    await page.evaluate(async (servers) => (await import('/measure.js')).run(servers), servers);
    const costs = costsIn(JSON.parse(await browser.stopTracing()).traceEvents);
    for (const [action, [small, large]] of Object.entries(costs)) rows.push({ shape, action, small, large });
    await page.close();
  }
  console.log(`Chromium ${browser.version()}, ${cpus().length} × ${cpus()[0]?.model}. Median ms of main-thread CPU.\n`);
} finally {
  await browser.close();
  server.close();
}

console.log('| Catalog | Action | 100 tools | 10,000 tools | Ratio | Target |\n| --- | --- | --- | --- | --- | --- |');
for (const { shape, action, small, large } of rows) {
  const met = large <= FRAME_MS && large <= small * MAX_RATIO;
  const figures = [small, large, large / small].map((figure) => figure.toFixed(2));
  console.log(`| ${[shape, action, ...figures, met ? 'met' : 'MISSED'].join(' | ')} |`);
}
console.log(`\nelements.js: ${gzipSync(FILES['/elements.js'][1]).length} bytes gzipped.`);
