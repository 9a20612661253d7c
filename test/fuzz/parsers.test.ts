// The same few inputs in every run. `npm run fuzz` tries fresh and long ones, against a bound on time.
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { compileView } from '../../gateway/features/ui/worker/compile-view.js';
import { findEntryFault } from '../../gateway/sources/servers/entry-checks.js';
import { GATEWAY_PARSERS } from './gateway-parsers.js';
import { PAGE_PARSERS } from './page-parsers.js';
import { openRequestTargets } from './requests.js';
import { readsRightly } from './target.js';

const requests = await openRequestTargets();
afterAll(requests.close);

/** Fewer for those that cost more. */
const runsFor = ({ microseconds = 0 }) => (microseconds > 100 ? 2 : microseconds >= 20 ? 20 : 100);

test.each([...GATEWAY_PARSERS, ...PAGE_PARSERS, ...requests.targets])(
  '$name: any text is read rightly, or refused in words of our own',
  (target) => fc.assert(readsRightly(target), { seed: 20_260_728, numRuns: runsFor(target) }),
);

// A cost that grew with the square of these would keep the test busy for minutes.
test('a reference of a megabyte in an output schema is read', () => {
  const outputSchema = { type: 'object', $ref: `a${'#/'.repeat(500_000)}\nb` };
  expect(findEntryFault('tools', { name: 'a', inputSchema: { type: 'object' }, outputSchema })).toContain('refers to');
});

test('a view that is nothing but open tags is refused, by its line', () => {
  expect(() => compileView(`\n${'<div>'.repeat(52_000)}`)).toThrow(
    expect.objectContaining({ line: 2, message: 'elements may be nested 100 deep' }),
  );
});

test('an object with a key called toString, where text belongs, is a wrong value like any other', async () => {
  const read = (wanted, text) => requests.targets.find(({ name }) => name === wanted).read(text);
  const odd = { toString: 0 };
  const params = { name: odd, uri: odd, taskId: odd, ref: { type: 'ref/resource', uri: odd } };
  for (const method of ['prompts/get', 'skills/get', 'tasks/get', 'completion/complete']) {
    const { text } = await read('JSON-RPC messages', JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }));
    expect(text).toMatch(/"code":-32602|"values":\[\]/);
  }
  expect((await read("a server's messages", JSON.stringify({ requestId: odd, content: [] }))).status).toBe(200);
});
