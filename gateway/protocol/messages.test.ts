import { expect, test } from 'vitest';
import { withMeta } from './messages.js';

test('adds keys to a copy, over those of the same name', () => {
  const value = { name: 'echo', _meta: { kept: 1, token: 'theirs' } };
  expect(withMeta(value, { token: 'ours' })).toEqual({ name: 'echo', _meta: { kept: 1, token: 'ours' } });
  expect(value._meta.token).toBe('theirs');
});

test('replaces a _meta that is no object', () => {
  expect(withMeta({ _meta: 'text' }, { token: 1 })).toEqual({ _meta: { token: 1 } });
});

test('keeps a key named __proto__ as data', () => {
  const copy = withMeta(JSON.parse('{"__proto__":{"a":1},"_meta":{"__proto__":{"b":2}}}'), { token: 1 });
  expect(JSON.stringify(copy)).toBe('{"__proto__":{"a":1},"_meta":{"__proto__":{"b":2},"token":1}}');
});
