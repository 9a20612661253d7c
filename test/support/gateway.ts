import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { serve } from '@hono/node-server';
import { createGateway } from '../../gateway/index.js';

export const SECRET = 'a-secret-for-tests-that-is-long-enough';

/**
 * A real gateway on loopback. It is in local mode unless the options name a way of signing in, and has a data
 * folder of its own unless they name one. What it logs is in `logs`.
 */
export async function startGateway({ port = 0, ...options } = {}) {
  const data = options.data ?? mkdtempSync(join(tmpdir(), 'toolbay-'));
  const logs = [];
  const gateway = await createGateway({
    local: !options.auth?.secret && !options.auth?.issuer && !options.authenticate,
    log: (level, message, fields) => logs.push({ level, message, ...fields }),
    ...options,
    data,
  });
  const server = serve({ fetch: gateway.app.fetch, hostname: '127.0.0.1', port });
  await once(server, 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  return {
    url,
    mcpUrl: `${url}/mcp`,
    port: server.address().port,
    data,
    logs,
    async close() {
      await gateway.close();
      await new Promise((resolve) => server.close(resolve).closeAllConnections());
      if (!options.data) rmSync(data, { recursive: true, force: true });
    },
  };
}
