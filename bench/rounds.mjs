// Rounds differ by up to 30%, so every figure is a ratio between contenders that took turns.
import { measure } from './load.mjs';

const ROUNDS = 5;
export const CONCURRENCY = 32;

export function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

/** Runs each contender once to warm it up, and then once a round, in an order that turns. Gives each one's figures. */
export async function alternate(contenders, rounds = ROUNDS) {
  const names = Object.keys(contenders);
  const figures = Object.fromEntries(names.map((name) => [name, []]));
  for (const name of names) await contenders[name]();
  for (let round = 0; round < rounds; round++) {
    for (const name of round % 2 ? names.toReversed() : names) figures[name].push(await contenders[name]());
  }
  return figures;
}

/** Each call has a text of its own, so that a crossed reply is noticed. */
export function echo(client, name, options) {
  return measure(client, 'tools/call', (n) => ({ name, arguments: { text: `call ${n}` } }), options);
}

export function callsPerSecond(client, name) {
  return async () => (await echo(client, name, { concurrency: CONCURRENCY, seconds: 2 })).callsPerSecond;
}

/** A line of the report: `ours` against `theirs`, round by round. A target is `{ atLeast }` or `{ atMost }`. */
export function compare(work, unit, ours, against, theirs, target) {
  const ratios = ours.map((figure, round) => figure / theirs[round]);
  const ratio = median(ratios);
  const met = target && ratio >= (target.atLeast ?? 0) && ratio <= (target.atMost ?? Infinity);
  const spread = [Math.min(...ratios), Math.max(...ratios)];
  return { work, unit, ours: median(ours), against, theirs: median(theirs), ratio, spread, target, met };
}
