import { alternate, callsPerSecond, compare } from '../rounds.mjs';
import { STDIO_UPSTREAM } from '../stage.mjs';

export async function stdio(stage) {
  const toolbay = await stage.toolbay({ mcpServers: { up: { ...STDIO_UPSTREAM, session: 'shared' } } });
  const rate = await alternate({
    toolbay: callsPerSecond(await stage.client(toolbay), 'up__echo'),
    proxy: callsPerSecond(await stage.client(await stage.mcpProxy()), 'echo'),
  });
  return [compare('Calls, stdio server', '/s', rate.toolbay, 'mcp-proxy', rate.proxy, { atLeast: 3.5 })];
}
