import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fingerprintOf, watchedTextOf } from './fingerprint.js';
import { holds } from './test-support/holds.js';

test('a fingerprint is the first 24 bytes of a SHA-256 in base64url, as the stored ones are', () => {
  holds(
    fc.property(fc.string({ unit: 'binary' }), (text) => {
      expect(fingerprintOf(text)).toBe(createHash('sha256').update(text).digest().toString('base64url', 0, 24));
    }),
  );
});

test.each(['title', 'description', 'inputSchema', 'outputSchema', 'annotations'])('a change of %s counts', (field) => {
  expect(watchedTextOf({ [field]: 'before' })).not.toBe(watchedTextOf({ [field]: 'after' }));
});

test('the name, _meta and the order of keys do not count', () => {
  const first = { name: 'a', description: 'Adds.', inputSchema: { type: 'object', title: 'Sum' } };
  const second = { inputSchema: { title: 'Sum', type: 'object' }, description: 'Adds.', name: 'b', _meta: { n: 1 } };
  expect(watchedTextOf(second)).toBe(watchedTextOf(first));
});
