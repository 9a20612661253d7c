import fc from 'fast-check';

/** Checks a property on the same generated cases in every run. */
export function holds<Values>(property: fc.IRawProperty<Values>): Promise<void> | void {
  return fc.assert(property, { seed: 20_260_728, numRuns: 300 });
}
