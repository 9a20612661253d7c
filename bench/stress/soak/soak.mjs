import { setTimeout as sleep } from 'node:timers/promises';
import { api } from '../../catalogs.mjs';
import { Stage } from '../../stage.mjs';
import { startGateway } from '../gateway.mjs';
import { until } from '../waiting.mjs';
import { SITE } from './actions.mjs';
import { judge, readAtRest, readGauges } from './gauges.mjs';
import { Tally } from './tally.mjs';
import { COUNTED, Traffic } from './traffic.mjs';
import { Upstreams } from './upstreams.mjs';

/** Libraries load, and V8 compiles, when a feature is first used. */
const WARM_UP_MS = 60_000;
const SAMPLE_EVERY_MS = 4000;
/** As shipped these are half an hour and a day, so nothing would go idle in ten minutes. */
const IDLE_LIMITS = { upstreamIdleMs: 5000, sessionIdleMs: 10_000 };
/** Long enough for those limits to pass, one after the other. */
const REST_MS = 25_000;

async function soak(stage, minutes) {
  const upstreams = await Upstreams.start(stage);
  const gateway = await startGateway(stage, {
    mcpServers: upstreams.config,
    allowPrivateAddresses: true,
    origins: { [SITE]: ['read', 'publish'] },
    policy: { ask: [{ tools: ['guarded'] }] },
    record: { arguments: true },
    limits: IDLE_LIMITS,
  });
  const isReady = async () => (await api(gateway, 'bench', 'GET')).groups.every(({ status }) => status === 'ready');
  await until('the servers', isReady);
  const context = { gateway, upstreams, tally: new Tally(COUNTED) };
  const traffic = new Traffic(context);
  const rest = () => sleep(REST_MS).then(() => readAtRest(context));

  const start = await readGauges(context);
  await traffic.run(WARM_UP_MS);
  const before = await rest();
  const samples = [];
  const ended = traffic.run(minutes * 60_000).then(() => true);
  while (!(await Promise.race([ended, sleep(SAMPLE_EVERY_MS)]))) samples.push(await readGauges(context));
  const after = await rest();

  const { table, faults } = judge({ start, before, samples, after });
  const { counts, missed, faults: seen } = context.tally;
  const done = [...counts].map(([what, count]) => `${count.toLocaleString('en')} ${what}`);
  console.log(`${table}\n\nIn ${minutes} minutes and the warm-up: ${done.join(', ')}.\n`);
  const down = (await isReady()) ? [] : ['A server did not come back.'];
  return [...seen, ...upstreams.faults.slice(0, 5), ...gateway.errors, ...faults, ...missed, ...down];
}

/** Prints the gauges and what was done. Resolves to what went wrong. */
export async function runSoak(minutes) {
  const stage = new Stage();
  try {
    return await soak(stage, minutes);
  } finally {
    await stage.close();
  }
}
