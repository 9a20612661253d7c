// What the record of calls costs: node bench/record.mjs, after a build. It runs the record alone, on SQLite, and
// counts processor time, so that a busy machine changes the figures little.
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { normaliseOptions } from '../dist/gateway/config/normalise.js';
import { CallRecord } from '../dist/gateway/features/record/call-record.js';
import { createCallStore } from '../dist/gateway/features/record/call-store.js';
import { RecordQuery } from '../dist/gateway/features/record/record-query.js';
import { FEATURE_TABLES } from '../dist/gateway/features/tables.js';
import { openStore } from '../dist/gateway/store/open-store.js';

const CALLS = Number(process.argv[2] ?? 1_000_000);
const CALLS_A_SECOND = 8000;
const ADMIN = { user: 'root', roles: ['admin'] };

async function microsecondsOf(work) {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return user + system;
}

async function measure(users, enabled) {
  const data = mkdtempSync(join(tmpdir(), 'toolbay-bench-'));
  const config = normaliseOptions({ data, local: true, record: enabled });
  const store = await openStore(config, FEATURE_TABLES);
  const runtime = { config, store, bus: store.bus, log: console.error, inBackground() {} };
  const record = new CallRecord(runtime, createCallStore(store.database));
  const origins = Array.from({ length: users }, (_, at) => ({
    caller: { user: `user${at}` },
    client: { name: 'Editor' },
  }));
  const tools = Array.from({ length: Math.min(users, 100) }, (_, at) => ({
    toolName: `server${at}__echo`,
    target: { source: { id: `mcp:server${at}` } },
  }));
  // The clock runs as it would at that rate.
  const { now } = Date;
  const start = now() - (1000 * CALLS) / CALLS_A_SECOND;
  let made = 0;
  Date.now = () => Math.floor(start + (1000 * made) / CALLS_A_SECOND);
  const spent = await microsecondsOf(async () => {
    while (made < CALLS) {
      const { toolName, target } = tools[made % tools.length];
      const call = { toolName, target, params: {}, context: origins[made % users] };
      await record.step(call, () => Promise.resolve({ result: {} }));
      if (++made % CALLS_A_SECOND === 0) await record.flush();
    }
  });
  Date.now = now;
  const row = { users, record: enabled, 'µs a call': +(spent / CALLS).toFixed(2) };
  if (enabled) {
    const read = (reader, filter = {}) => new RecordQuery(record, config.record, reader, filter);
    const delays = monitorEventLoopDelay({ resolution: 1 });
    delays.enable();
    for (const [name, work] of Object.entries({
      'first page': () => read(ADMIN).page(100),
      "a user's counts": () => read({ user: 'user0' }).counts(),
      'all counts': () => read(ADMIN).counts(),
      'no match': () => read(ADMIN, { tool: 'absent' }).page(100),
    })) {
      row[`${name}, ms`] = Math.round((await microsecondsOf(work)) / 1000);
    }
    delays.disable();
    row['longest pause, ms'] = Math.round(delays.max / 1e6);
  }
  await record.close();
  await store.close();
  row.MB = Math.round(statSync(join(data, 'toolbay.db')).size / 1e6);
  rmSync(data, { recursive: true });
  return row;
}

console.table([await measure(1, false), await measure(1, true), await measure(10_000, true)]);
