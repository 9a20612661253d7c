import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readAppDomains } from './app-domains.js';

const BARRED = [new URL('https://shop.acme.example/cart'), new URL('http://localhost:8420')];
const kept = (connectDomains) => readAppDomains({ connectDomains }, BARRED).connectDomains;

test('hosts and their subdomains are kept, once each and twenty at most', () => {
  const good = ['https://api.example', 'wss://*.live.example:9', 'cdn.example/lib@2/', 'http://localhost:3000'];
  expect(kept([...good, ...good])).toEqual(good);
  expect(kept(Array.from({ length: 30 }, (_, index) => `a${index}.example`))).toHaveLength(20);
});

test('what would open more than a host, or reach the page or the gateway, is left out', () => {
  const wide = ['*', 'https:', 'data:', 'https://*', 'https://*.com', '*.0.0.1', "'unsafe-eval'", 'a.example:*', 7];
  const smuggled = ['a.example; sandbox', 'a.example b.example', 'a.example,b', 'a.example\n'];
  const ours = [
    'http://SHOP.acme.example',
    'https://*.acme.example',
    'shop.acme.example:443/a',
    'ws://localhost:08420',
  ];
  expect(kept([...wide, ...smuggled, ...ours])).toEqual([]);
});

test('whatever is declared, each entry is one word of a policy', () => {
  const entry = fc.string({ unit: fc.constantFrom('https://', 'a', '.', '*', ' ', ';', ',', "'", '/', ':', '1') });
  const property = fc.property(fc.oneof(fc.jsonValue(), fc.record({ frameDomains: fc.array(entry) })), (declared) => {
    expect(Object.values(readAppDomains(declared, [])).flat().join('')).not.toMatch(/[\s;,']/);
  });
  fc.assert(property, { seed: 11, numRuns: 300 });
});
