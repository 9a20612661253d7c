// npm run fuzz -- [--seconds N] [--only PATTERN] [--seed N]
import { inspect, parseArgs } from 'node:util';
import { createContext, Script } from 'node:vm';
import fc from 'fast-check';
import { GATEWAY_PARSERS } from './gateway-parsers.js';
import { PAGE_PARSERS } from './page-parsers.js';
import { regularExpressions } from './regular-expressions.js';
import { openRequestTargets } from './requests.js';
import { fixedRunsFor, outcomeOf, type Run, readsRightly, runsFor, type Target, textOf } from './target.js';

/** One input may take this much CPU time, and `USUAL_MICROSECONDS` more for each of its characters. */
const BASE_MS = 50;
const USUAL_MICROSECONDS = 3;
/** A run grows by this factor, so that a cost which is not linear is found while it is still bearable. */
const GROWTH = 8;
/** Most runs stop here, so that more of them are tried. One in `FULL_EVERY` goes on to the target's limit. */
const USUAL_LENGTH = 2 ** 15;
const FULL_EVERY = 25;
const SHORT_INPUTS = 200;

const { values } = parseArgs({
  options: { seconds: { type: 'string', default: '300' }, only: { type: 'string' }, seed: { type: 'string' } },
});
const seed = Number(values.seed ?? Date.now() % 2 ** 31);
const caller = new Script('work()');
const context = createContext();
let inputs = 0;

async function cpuMsOf(target: Target, text: string, boundMs: number): Promise<number> {
  context.work = () => target.read(text);
  const before = process.cpuUsage();
  try {
    // Nothing but a script's timeout stops a regular expression that has run away.
    await outcomeOf(target, () => caller.runInContext(context, { timeout: Math.ceil(5000 + 20 * boundMs) }));
  } catch (error) {
    if (error?.code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
  }
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

async function tryRun(target: Target, run: Run, longest: number): Promise<void> {
  for (let length = 64; ; length *= GROWTH) {
    const text = textOf(run, Math.min(length, longest));
    const boundMs = (target.baseMs ?? BASE_MS) + (text.length * (target.microseconds ?? USUAL_MICROSECONDS)) / 1000;
    inputs++;
    // The least of three, since the compiler and the collector are counted too.
    for (let attempt = 1; ; attempt++) {
      const ms = await cpuMsOf(target, text, boundMs).catch((cause) => {
        throw new Error(`${text.length} characters crashed it`, { cause });
      });
      if (ms <= boundMs) break;
      if (attempt < 3) continue;
      throw new Error(`${text.length} characters took ${Math.round(ms)} ms; the bound is ${Math.round(boundMs)}`);
    }
    if (length >= longest) return;
  }
}

/** Gives the fault, if there is one. */
async function fuzz(target: Target, ms: number): Promise<string | undefined> {
  const shown = (value) => inspect(value, { breakLength: Number.POSITIVE_INFINITY, maxStringLength: 2000 });
  const endsAt = Date.now() + ms;
  for (let round = 0; round === 0 || Date.now() < endsAt; round++) {
    if (target.check || target.refuses) {
      const short = await fc.check(readsRightly(target), {
        seed: seed + round,
        numRuns: target.microseconds > 100 ? 5 : SHORT_INPUTS,
      });
      inputs += short.numRuns;
      if (short.failed) return `${shown(short.counterexample[0])}\n  ${short.errorInstance}`;
    }
    const runs = fc.sample(runsFor(target), { seed: seed + round, numRuns: FULL_EVERY, unbiased: true });
    for (const run of [...(round === 0 ? fixedRunsFor(target) : []), ...runs]) {
      try {
        const isFull = run === runs.at(-1) || target.runs?.some(({ unit }) => unit === run.unit);
        await tryRun(target, run, isFull ? target.longest : Math.min(target.longest, USUAL_LENGTH));
      } catch ({ message, cause }) {
        return `${shown(run)}\n  ${message}${cause ? `: ${String(cause.stack).slice(0, 500)}` : ''}`;
      }
    }
  }
  return undefined;
}

const requests = await openRequestTargets();
const isWanted = ({ name }: Target) => new RegExp(values.only ?? '').test(name);
const parsers = [...GATEWAY_PARSERS, ...PAGE_PARSERS, ...requests.targets].filter(isWanted);
const expressions = regularExpressions().filter(isWanted);
const groups = [parsers, expressions].filter((group) => group.length > 0);
if (groups.length === 0) throw new Error(`No parser or file has a name that fits "${values.only}".`);
console.log(`Seed ${seed}: ${parsers.length} parsers and ${expressions.length} regular expressions.`);
let faults = 0;
for (const group of groups) {
  for (const target of group) {
    const fault = await fuzz(target, (Number(values.seconds) * 1000) / groups.length / group.length);
    if (fault) console.log(`\n${++faults}. ${target.name}\n  ${fault}`);
  }
}
await requests.close();
console.log(`\n${inputs} inputs, ${faults} faults.`);
process.exitCode = faults > 0 ? 1 : 0;
