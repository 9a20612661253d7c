import { once } from 'node:events';
import { Agent, get, request } from 'node:http';
import { forEachOf } from '../catalogs.mjs';
import { alternate, compare, median } from '../rounds.mjs';
import { headersOf } from '../stage.mjs';

const MANY = 5000;
const FEW = 10;
const SWITCHES = 200;
const STREAMS_A_USER = 2;

async function openStreams(stage, { origin }, from, to) {
  const agent = new Agent();
  stage.onClose(() => agent.destroy());
  const streams = [];
  await forEachOf(to - from, async (at) => {
    const headers = await headersOf(`user${Math.floor((from + at) / STREAMS_A_USER)}`);
    const [response] = await once(get(`${origin}/api/events`, { agent, headers }), 'response');
    if (response.statusCode !== 200) throw new Error(`A stream was refused with ${response.statusCode}.`);
    streams[at] = response.on('error', () => {}).resume();
  });
  return streams;
}

/** From sending a switch until another client of that user has the event, in milliseconds. */
async function timeSwitches(stage, toolbay) {
  const [watcher] = await openStreams(stage, toolbay, 0, FEW);
  const agent = new Agent({ keepAlive: true });
  stage.onClose(() => agent.destroy());
  const options = { method: 'PATCH', agent, headers: await headersOf('user0') };
  let enabled = true;
  return async () => {
    const times = [];
    while (times.length < SWITCHES) {
      enabled = !enabled;
      const start = performance.now();
      const answered = once(
        request(`${toolbay.origin}/api/tools`, options).end(JSON.stringify({ enabled: { up__echo: enabled } })),
        'response',
      );
      while (!String((await once(watcher, 'data'))[0]).includes(`"up__echo":${enabled}`));
      times.push(performance.now() - start);
      await once((await answered)[0].resume(), 'end');
    }
    return median(times);
  };
}

export async function streams(stage) {
  const config = { mcpServers: { up: { url: (await stage.upstream()).url } } };
  const [busy, quiet] = [await stage.toolbay(config), await stage.toolbay(config)];
  const contenders = { busy: await timeSwitches(stage, busy), quiet: await timeSwitches(stage, quiet) };
  // Memory is sampled once the heap has grown to its working size, so that only the streams are counted.
  for (let round = 0; round < 5; round++) await Promise.all([contenders.busy(), contenders.quiet()]);
  const before = busy.residentMiB();
  await openStreams(stage, busy, FEW, MANY);
  const kilobytesEach = ((busy.residentMiB() - before) * 1024 * 1024) / 1000 / (MANY - FEW);
  const time = await alternate(contenders);
  return [
    compare('A switch to its event, 5,000 streams', 'ms', time.busy, '10 streams', time.quiet, { atMost: 2 }),
    compare('Memory of a stream', 'KB', [kilobytesEach], 'budget', [25], { atMost: 1 }),
  ];
}
