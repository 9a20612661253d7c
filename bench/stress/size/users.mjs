import assert from 'node:assert/strict';
import { Agent } from 'node:http';
import { forEachOf, serversAt, switchOff, toolNames } from '../../catalogs.mjs';
import { startGateway } from '../gateway.mjs';
import { timed } from '../waiting.mjs';

const USERS = 100_000;
const SERVERS = 10;
const CHOICES_EACH = 10;

export async function users(stage) {
  const gateway = await startGateway(stage, { mcpServers: serversAt(await stage.upstream(99), SERVERS) });
  const choosable = (await toolNames(gateway, SERVERS * 100)).filter((name) => !name.endsWith('__echo'));
  const chosenBy = (user, n) => choosable[(user * 31 + n * 997) % choosable.length];
  const agent = new Agent({ keepAlive: true, timeout: 4000 });
  const clients = [];
  const call = async (at, name) =>
    (await clients[at].call('tools/call', { name, arguments: { text: `user${at}` } })).content[0].text;
  const arriving = await timed(() =>
    forEachOf(USERS, async (at) => {
      const chosen = Array.from({ length: CHOICES_EACH }, (_, n) => chosenBy(at, n));
      const { enabled } = await switchOff(gateway, `user${at}`, chosen);
      assert.equal(enabled, SERVERS * 100 - CHOICES_EACH);
      clients[at] = await stage.client(gateway, { user: `user${at}`, agent });
      // The next user has this tool off.
      assert.equal(await call(at, chosenBy(at + 1, 0)), `user${at}`);
      if (at % 5000 === 0) console.error(`${at} users so far, after ${Math.round(process.uptime())} s`);
    }),
  );
  const returning = await timed(() =>
    forEachOf(USERS / 10, async (n) => assert.match(await call(n * 10, chosenBy(n * 10, 0)), /is switched off/)),
  );
  return {
    gateway,
    size: '100,000 users, over 1,000 tools',
    found: `Ten switches, a session and a call each: ${arriving}. Every tenth comes back, and is refused a tool that is off: ${returning}`,
  };
}
