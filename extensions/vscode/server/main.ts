// The stdio MCP server. It defines no tools: it lists those in the extension's shared folder, and passes calls to a window.
import { type CallToolResult, type ListToolsResult, Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { SharedFolder } from '../shared-folder.js';
import { Windows } from './windows.js';

/** Filled in by the build. */
declare const VERSION: string;

const INSTRUCTIONS =
  "These tools work a web page in a panel of the user's editor. Open it with web_open, then read it with web_read.";

const [path] = process.argv.slice(2);
if (!path) {
  console.error(
    "Usage: node server.mjs FOLDER\nFOLDER is the extension's storage folder, as in the editor's mcp.json.",
  );
  process.exit(2);
}
const shared = new SharedFolder(path);
const windows = new Windows(shared);

serveStdio(() => {
  const server = new Server(
    { name: 'toolbay-viewer', version: VERSION },
    { capabilities: { tools: { listChanged: true } }, instructions: INSTRUCTIONS },
  );
  server.setRequestHandler('tools/list', () => {
    const { tools, off } = shared;
    return { tools: tools.filter(({ name }) => !off.includes(name)) } as ListToolsResult;
  });
  server.setRequestHandler('tools/call', async ({ params }, { mcpReq }) => {
    const call = { name: params.name, arguments: params.arguments ?? {} };
    return (await windows.call(call, mcpReq.signal)) as CallToolResult;
  });
  server.onclose = shared.watch(() => server.sendToolListChanged().catch(() => {}));
  return server;
});
