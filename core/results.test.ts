import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toToolResult } from './results.js';
import { holds } from './test-support/holds.js';

test('text is sent as it is, and nothing as no content', () => {
  expect(toToolResult('"hi"')).toEqual({ content: [{ type: 'text', text: '"hi"' }] });
  expect(toToolResult(undefined)).toEqual({ content: [] });
});

test('an object is sent as text and as structured content', () => {
  const at = '1970-01-01T00:00:00.000Z';
  expect(toToolResult({ at: new Date(0) })).toEqual({
    content: [{ type: 'text', text: `{"at":"${at}"}` }],
    structuredContent: { at },
  });
});

test.each([
  { content: [{ type: 'image', data: 'AA==', mimeType: 'image/png' }], _meta: { a: 1 }, later: true },
  { content: [{ type: 'text', text: 'No.' }], isError: true },
  { content: [], structuredContent: { a: 1 } },
  { content: [] },
])('an MCP result is sent unchanged: %j', (result) => {
  expect(toToolResult(result)).toEqual(result);
});

test.each([
  { content: ['a', 'b'] },
  { content: [{ type: 'paragraph', text: 'a' }] },
  { content: [{ type: 'paragraph', '': 'a' }] },
  { content: [{ type: 'text', text: { value: 'a' } }] },
  { content: [], totalPages: 0 },
])('data that only looks like a result is sent as data: %j', (data) => {
  expect(toToolResult(data).structuredContent).toEqual(data);
});

test('any other JSON can be read back from the text', () =>
  holds(
    fc.property(fc.jsonValue(), (value) => {
      fc.pre(typeof value !== 'string');
      expect(toToolResult(value).content).toEqual([{ type: 'text', text: JSON.stringify(value) }]);
    }),
  ));

test('what is not JSON is refused by name', () => {
  expect(() => toToolResult(() => 1)).toThrow('The tool returned a function');
  expect(() => toToolResult({ count: 1n })).toThrow('BigInt');
});
