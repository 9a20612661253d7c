import assert from 'node:assert/strict';
import { forEachOf, serversAt } from '../../catalogs.mjs';
import { startGateway } from '../gateway.mjs';
import { timed } from '../waiting.mjs';
import { whenListed } from './catalog.mjs';

const SERVERS = 1000;

export async function servers(stage) {
  const mcpServers = serversAt(await stage.upstream(9), SERVERS);
  let gateway;
  const starting = await timed(async () => {
    gateway = await startGateway(stage, { mcpServers, limits: { callsPerSecond: 1e6 } });
    await whenListed(gateway, SERVERS * 10);
  });
  const client = await stage.client(gateway);
  const calling = await timed(() =>
    forEachOf(SERVERS, async (at) => {
      const { content } = await client.call('tools/call', { name: `s${at}__echo`, arguments: { text: `to ${at}` } });
      assert.equal(content[0].text, `to ${at}`);
    }),
  );
  const groups = await whenListed(gateway, SERVERS * 10);
  assert.equal(groups.filter(({ status }) => status === 'ready').length, SERVERS);
  return {
    gateway,
    size: '1,000 servers of 10 tools',
    found: `From the start until all are listed: ${starting}. A call to each: ${calling}`,
  };
}
