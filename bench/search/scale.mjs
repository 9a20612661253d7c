// The same definitions, repeated until there are 10,000: what the index costs, and whether others have to wait.
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { createClient } from '../../dist/elements/client/index.js';
import { createTool } from '../../dist/gateway/index.js';
import { startGateway } from './stage.mjs';

const TOOLS = 10_000;
const TOOLS_IN_GROUP = 100;
const USERS = 100;

function heapMegabytes() {
  gc();
  return process.memoryUsage().heapUsed / 1e6;
}

/** In milliseconds of processor time, which other programs on the machine do not add to. */
async function timed(work) {
  const start = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(start);
  return Math.round((user + system) / 1000);
}

export async function measureScale(definitions, phrases) {
  const tools = Array.from({ length: TOOLS }, (_, at) => {
    const { originalName, description, inputSchema } = definitions[at % definitions.length];
    const category = `Group ${Math.floor(at / TOOLS_IN_GROUP)}`;
    return createTool({ name: `${originalName}_${at}`, description, inputSchema, category, handler() {} });
  });
  const authenticate = (request) => ({ user: request.headers.get('authorization') });
  const gateway = await startGateway({ tools, authenticate });
  try {
    const users = Array.from({ length: USERS }, (_, at) => createClient({ gateway: gateway.url, token: `u${at}` }));
    // Every user is in memory before the count begins.
    for (const user of users) await user.setMode('chat');
    const before = heapMegabytes();
    const delay = monitorEventLoopDelay({ resolution: 1 });
    delay.enable();
    const first = await timed(() => users[0].findTools(phrases[0].query));
    delay.disable();
    const withOne = heapMegabytes();
    await new Promise(setImmediate);
    const longestInFirst = delay.max;
    const later = monitorEventLoopDelay({ resolution: 1 });
    later.enable();
    const times = [];
    for (const [at, user] of users.entries()) times.push(await timed(() => user.findTools(phrases[at].query)));
    later.disable();
    times.sort((a, b) => a - b);
    console.log(
      `${TOOLS} tools, processor time: first search ${first} ms, later ones ${times[USERS / 2]} ms (median), ${times.at(-1)} ms (most)`,
    );
    console.log(
      `Longest wait for others: ${Math.round(longestInFirst / 1e6)} ms in the first, ${Math.round(later.max / 1e6)} ms later`,
    );
    console.log(
      `Heap: +${(withOne - before).toFixed(1)} MB for one user, +${(heapMegabytes() - before).toFixed(1)} MB for ${USERS}`,
    );
  } finally {
    await gateway.close();
  }
}
