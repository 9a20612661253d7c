import fc from 'fast-check';
import { expect, test } from 'vitest';
import { builtinGroupId, parseGroupId, serverGroupId, siteGroupId } from './groups.js';
import { holds } from './test-support/holds.js';

test.each([
  ['Tabs & Navigation', 'builtin:tabs-navigation'],
  ['  Café ', 'builtin:cafe'],
  ['检索', 'builtin:检索'],
  ['***', 'builtin:other'],
])('the category %j is the group %s', (category, id) => {
  expect(builtinGroupId(category)).toBe(id);
});

test('a group id gives back its server or site, whatever characters that has', () =>
  holds(
    fc.property(fc.string({ unit: 'binary', minLength: 1 }), (key) => {
      expect(parseGroupId(serverGroupId(key))).toEqual({ source: 'mcp', key });
      expect(parseGroupId(siteGroupId(key))).toEqual({ source: 'webmcp', key });
    }),
  ));

test.each(['', 'all', 'builtin', 'mcp:', 'Other:x', ' mcp:x'])('%j is no group id', (id) => {
  expect(parseGroupId(id)).toBeUndefined();
});
