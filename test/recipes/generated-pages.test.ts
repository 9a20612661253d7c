import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { GENERATED_PAGES } from '../../scripts/docs/main.mjs';

test.each(Object.keys(GENERATED_PAGES))('%s is current (if not: npm run docs)', async (path) => {
  expect(readFileSync(path, 'utf8')).toBe(await GENERATED_PAGES[path]());
});
