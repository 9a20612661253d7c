import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InFlight } from './in-flight.js';

test('it holds what a Map would, in the same order', () => {
  const steps = fc.array(fc.tuple(fc.nat(8), fc.option(fc.string())), { maxLength: 60 });
  const behavesAlike = (changes) => {
    const [ours, map] = [new InFlight(), new Map()];
    for (const [key, value] of changes) {
      if (value === null) expect(ours.delete(key)).toBe(map.delete(key));
      else for (const holder of [ours, map]) holder.set(key, value);
      expect([ours.size, ours.has(key), ours.get(key)]).toEqual([map.size, map.has(key), map.get(key)]);
    }
    expect([[...ours.keys()], [...ours.values()]]).toEqual([[...map.keys()], [...map.values()]]);
  };
  fc.assert(fc.property(steps, behavesAlike), { seed: 1 });
});
