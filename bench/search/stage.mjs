import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { serve } from '@hono/node-server';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { createGateway } from '../../dist/gateway/index.js';

export async function startGateway(options) {
  const data = mkdtempSync(join(tmpdir(), 'toolbay-search-'));
  const gateway = await createGateway({ ...options, data, log() {}, limits: { firstListWaitMs: 100_000 } });
  const server = serve({ fetch: gateway.app.fetch, hostname: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    async close() {
      await gateway.close();
      server.close().closeAllConnections();
      rmSync(data, { recursive: true, force: true });
    },
  };
}

export async function connect(url) {
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp?tools=search`)));
  return client;
}

export async function findNames(client, query) {
  const { content } = await client.callTool({ name: 'find_tools', arguments: { query } });
  return JSON.parse(content[0].text).tools.map(({ name }) => name);
}
