import { serversAt, switchOff, toolNames } from '../catalogs.mjs';
import { measure } from '../load.mjs';
import { alternate, compare } from '../rounds.mjs';

/** Ten servers have 1,500 tools, so that 1,000 are listed with a third switched off. */
export async function list(stage) {
  const toolbay = await stage.toolbay({ mcpServers: serversAt(await stage.upstream(149), 10) });
  const names = await toolNames(toolbay, 1500);
  await switchOff(
    toolbay,
    'bench',
    names.filter((_, at) => at % 3 === 0),
  );
  const check = ({ tools }) => tools.length === 1000 && tools.every((tool) => tool.name && tool.inputSchema);
  const listing = (client) => async () => (await measure(client, 'tools/list', {}, { seconds: 1, check })).p50;
  const p50 = await alternate({
    toolbay: listing(await stage.client(toolbay)),
    direct: listing(await stage.client(await stage.upstream(999))),
  });
  return [compare('List of 1,000 tools', 'ms', p50.toolbay, 'one server, directly', p50.direct, { atMost: 1 })];
}
