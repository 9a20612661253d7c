import { fileURLToPath } from 'node:url';

const MAIN = new URL('../../node_modules/@modelcontextprotocol/server-basic-vanillajs/dist/index.js', import.meta.url);

/** The official example of an MCP App, as an entry of `mcpServers`. Its tool is `get-time`. */
export const EXAMPLE_APP = { command: process.execPath, args: [fileURLToPath(MAIN), '--stdio'], session: 'shared' };
