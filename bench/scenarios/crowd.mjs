import { Agent } from 'node:http';
import { forEachOf, serversAt, switchOff, toolNames } from '../catalogs.mjs';
import { alternate, callsPerSecond, compare } from '../rounds.mjs';

const USERS = 10_000;
const SERVERS = 100;
const CHOICES_EACH = 10;

/** Gives every user a token, choices and an MCP session of their own. Resolves to a client that takes them in turn. */
async function populate(stage, toolbay, names) {
  const choosable = names.filter((name) => !name.endsWith('__echo'));
  const agent = new Agent({ keepAlive: true });
  const clients = [];
  await forEachOf(USERS, async (at) => {
    const chosen = Array.from({ length: CHOICES_EACH }, (_, n) => choosable[(at * 31 + n * 997) % choosable.length]);
    await switchOff(toolbay, `user${at}`, chosen);
    clients.push(await stage.client(toolbay, { user: `user${at}`, agent }));
  });
  let turn = 0;
  return (servers) => ({
    call: (method, params) =>
      clients[turn++ % USERS].call(method, { ...params, name: `s${(turn * 7) % servers}__echo` }),
  });
}

export async function crowd(stage) {
  const upstream = await stage.upstream(99);
  const small = await stage.toolbay({ mcpServers: serversAt(await stage.upstream(), 1) });
  const large = await stage.toolbay({ mcpServers: serversAt(upstream, SERVERS) });
  const everyone = (await populate(stage, large, await toolNames(large, SERVERS * 100)))(SERVERS);
  const rate = await alternate({
    large: callsPerSecond(everyone),
    small: callsPerSecond(await stage.client(small), 's0__echo'),
  });

  // The same users and choices over a tenth of the tools. Memory by users × tools would show as ten times as much.
  const narrow = await stage.toolbay({ mcpServers: serversAt(upstream, SERVERS / 10) });
  const load = callsPerSecond((await populate(stage, narrow, await toolNames(narrow, SERVERS * 10)))(SERVERS / 10));
  const memory = await alternate(
    { narrow: () => load().then(narrow.residentMiB), large: () => callsPerSecond(everyone)().then(large.residentMiB) },
    3,
  );
  return [
    compare('Calls, 10,000 users and tools', '/s', rate.large, 'one user and tool', rate.small, { atLeast: 0.8 }),
    compare('Memory, 10,000 users and tools', 'MiB', memory.large, 'a tenth of the tools', memory.narrow, {
      atMost: 2,
    }),
  ];
}
