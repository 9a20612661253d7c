import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findCssFault, findValueFault, isAppPath } from './view-rules.js';

const SEEDED = { seed: 1, numRuns: 300 };

test('CSS that loads something is refused, in any case and whatever is around it', () => {
  const loader = fc.mixedCase(fc.constantFrom('url(', 'src(', 'image(', 'image-set(', '@import ', '@font-face '));
  const isRefused = (before, word, after) => findCssFault(before + word + after) !== undefined;
  fc.assert(fc.property(fc.string({ unit: 'binary' }), loader, fc.string(), isRefused), SEEDED);
  expect(findCssFault('@media (width < 30em) { p:not(.a) { width: calc(100% - var(--gap)) } }')).toBeUndefined();
});

test('a link that is allowed stays on the origin, at the very path that it names', () => {
  const address = fc.string({ unit: fc.constantFrom(...'//ab-.\\:?#@\t\n'), maxLength: 6 }).map((rest) => `/${rest}`);
  const allowed = fc.sample(address, SEEDED).filter((path) => !findValueFault('a', 'href', path));
  expect(allowed.length).toBeGreaterThan(20);
  for (const path of allowed) expect(new URL(path, 'https://app.example/x/').href).toBe(`https://app.example${path}`);
  expect(isAppPath(`/${'a'.repeat(200)}`)).toBe(false);
});
