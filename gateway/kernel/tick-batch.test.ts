import { expect, test } from 'vitest';
import { TickBatch } from './tick-batch.js';

test('work of one turn goes on step by step together, in order, and later work has a turn of its own', async () => {
  const turn = new TickBatch();
  const steps: string[] = [];
  const work = async (name: string) => {
    await turn.end();
    steps.push(`${name}1`);
    await undefined;
    steps.push(`${name}2`);
  };
  const first = work('a');
  await new Promise(process.nextTick);
  expect(steps).toEqual([]);
  await Promise.all([first, work('b')]);
  const later = work('c');
  await undefined;
  expect(steps).toEqual(['a1', 'b1', 'a2', 'b2']);
  await later;
  expect(steps.slice(4)).toEqual(['c1', 'c2']);
});
