import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createIdGenerator, idPrefixOf } from './call-id.js';

test("an id has the API's form, and sorts against any time that a filter can name as its own time does", () => {
  const newId = createIdGenerator();
  const endedAt = fc.integer({ min: 0, max: Date.UTC(3000) });
  const offset = fc.oneof(fc.integer({ min: -1001, max: 1001 }), fc.integer({ min: -1e14, max: Date.UTC(9999) }));
  const sortsByTime = fc.property(endedAt, offset, (time, ms) => {
    const id = newId(time);
    expect(id).toMatch(/^[0-9a-z]{27}$/);
    expect(id < idPrefixOf(time + ms)).toBe(ms > 0);
    expect(id < newId(time)).toBe(true);
  });
  fc.assert(sortsByTime, { seed: 1, numRuns: 500 });
});
