import { startPostgres } from '../../test/support/postgres.ts';
import { api, toolNames } from '../catalogs.mjs';
import { alternate, callsPerSecond, compare, median } from '../rounds.mjs';

function switchTime(toolbay) {
  return async () => {
    const times = [];
    while (times.length < 50) {
      const start = performance.now();
      await api(toolbay, 'switcher', 'PATCH', { enabled: { up__echo: times.length % 2 === 0 } });
      times.push(performance.now() - start);
    }
    return median(times);
  };
}

/** These have no targets. Two replicas share the machine's cores with the driver and the server. */
export async function replicas(stage) {
  const postgres = await startPostgres({ durable: true });
  stage.onClose(postgres.close);
  const config = { mcpServers: { up: { url: (await stage.upstream()).url } } };
  const shared = { ...config, ...(await postgres.newDatabase()) };
  const sqlite = await stage.toolbay(config);
  const single = await stage.toolbay({ ...config, ...(await postgres.newDatabase()) });
  const pair = [await stage.toolbay(shared), await stage.toolbay(shared)];
  for (const toolbay of [sqlite, single, ...pair]) await toolNames(toolbay, 1);

  const both = await Promise.all(pair.map((replica) => stage.client(replica)));
  let turn = 0;
  const rate = await alternate(
    {
      sqlite: callsPerSecond(await stage.client(sqlite), 'up__echo'),
      single: callsPerSecond(await stage.client(single), 'up__echo'),
      pair: callsPerSecond({ call: (...args) => both[turn++ % 2].call(...args) }, 'up__echo'),
    },
    3,
  );
  const time = await alternate(
    { sqlite: switchTime(sqlite), single: switchTime(single), pair: switchTime(pair[0]) },
    3,
  );
  return [
    compare('Calls, PostgreSQL', '/s', rate.single, 'SQLite', rate.sqlite),
    compare('Calls, two replicas', '/s', rate.pair, 'one', rate.single),
    compare('A switch, PostgreSQL', 'ms', time.single, 'SQLite', time.sqlite),
    compare('A switch, two replicas', 'ms', time.pair, 'one', time.single),
  ];
}
