import assert from 'node:assert/strict';
import { forEachOf, serversAt, switchOff, toolNames } from '../../catalogs.mjs';
import { headersOf } from '../../stage.mjs';
import { startGateway } from '../gateway.mjs';
import { OFFICIAL_CLIENTS } from '../official-clients.mjs';
import { timed } from '../waiting.mjs';
import { whenListed } from './catalog.mjs';

const SERVERS = 100;
const TOOLS = 100_000;

export async function tools(stage) {
  const mcpServers = serversAt(await stage.upstream(TOOLS / SERVERS - 1), SERVERS);
  let gateway;
  const starting = await timed(async () => {
    gateway = await startGateway(stage, { mcpServers, limits: { callsPerSecond: 1e6 } });
    await whenListed(gateway, TOOLS);
  });
  const names = await toolNames(gateway, TOOLS);
  assert.equal(new Set(names).size, TOOLS);
  const [off, ...on] = names;
  const switching = await timed(async () =>
    assert.equal((await switchOff(gateway, 'bench', [off])).enabled, on.length),
  );

  const headers = await headersOf('bench');
  const { sdk } = await OFFICIAL_CLIENTS[2025](gateway.url, { requestInit: { headers } });
  stage.onClose(() => sdk.close());
  let listed;
  const listing = await timed(async () => {
    listed = (await sdk.listTools({}, { timeout: 600_000 })).tools.map(({ name }) => name);
  });
  assert.ok(String(listed.sort()) === String(on.toSorted()), 'The list is not the tools that are on.');

  const searching = await timed(async () => {
    const found = await (await fetch(`${gateway.origin}/api/search?query=export+invoices+22`, { headers })).json();
    assert.match(found.tools[0].name, /__export_invoices_22$/);
  });
  const client = await stage.client(gateway);
  const calling = await timed(() =>
    forEachOf(TOOLS / 10, async (n) => {
      const at = n * 10;
      // With no text, the server answers with the name that it was called by.
      const { content } = await client.call('tools/call', { name: on[at] });
      assert.equal(content[0].text, on[at].split('__')[1]);
    }),
  );
  return {
    gateway,
    size: '100,000 tools on 100 servers',
    found: `From the start until all are listed: ${starting}. A switch: ${switching}. The official client's list: ${listing}. The first search: ${searching}. A call to every tenth: ${calling}`,
  };
}
