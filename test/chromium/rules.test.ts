import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findRefusal, toWebAddress } from '../../extensions/chromium/worker/addresses.js';
import { cluster } from '../../extensions/chromium/worker/clusters.js';

const SEEDED = { seed: 10, numRuns: 200 };

test.for([
  ['shop.test/a b', 'https://shop.test/a%20b'],
  ['shop.test:8443', 'https://shop.test:8443/'],
  [' localhost:3000/x ', 'http://localhost:3000/x'],
  ['../up?q=1', 'https://base.test/up?q=1'],
  ['HTTP://Bücher.test', 'http://xn--bcher-kva.test/'],
])('%j is the address %s', ([given, address]) => {
  expect(toWebAddress(given, 'https://base.test/one/two').href).toBe(address);
});

test.for([
  ['two words', 'is not an address'],
  ['/path', 'Only http and https'],
  ['file:///notes.txt', 'Only http and https'],
  ['java\nscript:alert(1)', 'is not an address'],
  ['https://ada:secret@shop.test', 'user name or password'],
])("%j is refused on one of the browser's own pages", ([given, why]) => {
  expect(() => toWebAddress(given, 'chrome://newtab/')).toThrow(why);
});

test('whatever a model gives is a web address or is refused', () => {
  const parts = fc.constantFrom(...'javascript: file: data: https: // / \\ @ : 1 a.test \t \n # ?'.split(' '), ' ');
  const isSafe = (given) => {
    try {
      return /^https?:\/\/[^/@]+\//.test(toWebAddress(given.join(''), 'chrome://newtab/').href);
    } catch (error) {
      return /is not an address|allowed/.test(error.message);
    }
  };
  fc.assert(fc.property(fc.array(parts), isSafe), SEEDED);
});

test.for([
  ['http://127.0.0.1:8420', 'http://localhost:8420/', true],
  ['http://127.0.0.1:8420', 'http://[::1]:8420/x', true],
  ['http://127.0.0.1:8420', 'http://localhost:3000/', false],
  ['https://app.test/tools', 'https://app.test.//%54ools/approve', true],
  ['https://app.test/tools', 'https://app.test/toolshed', false],
])("with the gateway at %s, %s is the gateway's: %s", ([gateway, page, isRefused]) => {
  expect(findRefusal(page, gateway) !== undefined).toBe(isRefused);
});

test('pages go by a word that titles share across sites, and the rest by site', () => {
  const pages = [
    ['Ferns of Wales', 'https://wales.test/'],
    ['How to water a fern', 'https://garden.test/'],
    ['Inbox - Postbox', 'https://www.mail.test/1'],
    ['Drafts - Postbox', 'https://mail.test/2'],
    ['東京の天気', 'https://weather.test/'],
    ['東京ホテル', 'https://hotels.test/'],
    ['Ferns', 'chrome://history/'],
  ].map(([title, url]) => ({ title, url }));
  const places = (by) =>
    cluster(pages, by).map(({ title, members }) => [title, ...members.map((page) => pages.indexOf(page))]);
  expect(places('topic')).toEqual([
    ['Ferns', 0, 1],
    ['東京', 4, 5],
    ['mail.test', 2, 3],
  ]);
  expect(places('site')).toEqual([['mail.test', 2, 3]]);
});

test('no page is in two clusters, and no cluster has one page', () => {
  const words = fc.array(fc.constantFrom('fern', 'Ferns', 'moss', 'the', 'API', '東京'), { maxLength: 4 });
  const page = fc.record({
    title: words.map((list) => list.join(' ')),
    url: fc.constantFrom('https://a.test/', 'https://b.test/', 'https://c.test/', 'about:blank', 'http://'),
  });
  fc.assert(
    fc.property(fc.array(page), (pages) => {
      const clusters = cluster(pages).map(({ members }) => members);
      return new Set(clusters.flat()).size === clusters.flat().length && clusters.every(({ length }) => length > 1);
    }),
    SEEDED,
  );
});
