import { setTimeout as sleep } from 'node:timers/promises';
import { median } from '../../rounds.mjs';

const READINGS_AT_REST = 10;

/**
 * How much each may grow. `busy` is from the soak's first third to its last, and allows for who happens to be there.
 * `resting` is from before the soak to after it. V8 and malloc keep pages, so the resident set need not go back.
 * A server keeps a session whose handshake was cut off, because the gateway never learned its id.
 */
const GAUGES = {
  heapMiB: { title: 'Heap, MiB', busy: 3, resting: 2.5 },
  residentMiB: { title: 'Resident, MiB', busy: 20, resting: 25 },
  files: { title: 'Open files', busy: 40, resting: 3 },
  children: { title: 'Child processes', busy: 5, resting: 0 },
  sessions: { title: 'Sessions on the HTTP servers', busy: 15, resting: 2 },
};

export async function readGauges({ gateway, upstreams }) {
  const sessions = await upstreams.countSessions();
  return { ...(await gateway.memory()), files: gateway.openFiles(), children: gateway.children(), sessions };
}

/** The least of several readings, because the gateway goes on reading lists, over connections that it keeps a while. */
export async function readAtRest(context) {
  const readings = [];
  for (; readings.length < READINGS_AT_REST; await sleep(1000)) readings.push(await readGauges(context));
  return Object.fromEntries(Object.keys(GAUGES).map((key) => [key, Math.min(...readings.map((one) => one[key]))]));
}

/** `start` is before any user came. Gives a table, and what grew too much. */
export function judge({ start, before, samples, after }) {
  const third = Math.floor(samples.length / 3);
  const rows = [
    '| Gauge | At the start | At rest before | First third | Last third | At rest after |',
    `${'| --- '.repeat(6)}|`,
  ];
  const faults = [];
  for (const [key, { title, busy, resting }] of Object.entries(GAUGES)) {
    const typical = (some) => median(some.flatMap((sample) => sample[key] ?? []));
    const [early, late] = [typical(samples.slice(0, third)), typical(samples.slice(-third))];
    const show = (value) => value.toFixed(key.endsWith('MiB') ? 1 : 0);
    rows.push(`| ${title} | ${[start[key], before[key], early, late, after[key]].map(show).join(' | ')} |`);
    if (!(late - early <= busy)) faults.push(`${title}: grew from ${show(early)} to ${show(late)} under load.`);
    if (!(after[key] - before[key] <= resting)) {
      faults.push(`${title}: ${show(before[key])} at rest before, and ${show(after[key])} after.`);
    }
  }
  return { table: rows.join('\n'), faults };
}
