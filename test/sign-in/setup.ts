import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { serve } from '@hono/node-server';
import { Hono } from 'hono';
import { onTestFinished } from 'vitest';
import { createGateway } from '../../gateway/index.js';
import { builtin } from '../api/rest.js';
import { startOpenIdProvider } from '../support/openid-provider.js';

export const tools = [builtin('whoami', { handler: (_args, { user }) => user })];

export async function providerWith(options?) {
  const provider = await startOpenIdProvider(options);
  onTestFinished(provider.close);
  return provider;
}

/** A gateway under `path` whose audience is its own `/mcp`, which is known only once the port is. */
export async function gatewayBehind(provider, { path = '', auth = {}, builtins = [], limits = {} } = {}) {
  const site = new Hono();
  const server = serve({ fetch: site.fetch, hostname: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  const url = `http://127.0.0.1:${server.address().port}${path}`;
  const audience = `${url}/mcp`;
  const data = mkdtempSync(join(tmpdir(), 'toolbay-'));
  const logs = [];
  const gateway = await createGateway({
    auth: { issuer: provider.issuer, audience, ...auth },
    log: (level, message, fields) => logs.push({ level, message, ...fields }),
    tools,
    builtins,
    limits,
    data,
  });
  site.route(path, gateway.app);
  onTestFinished(async () => {
    await gateway.close();
    await new Promise((resolve) => server.close(resolve).closeAllConnections());
    rmSync(data, { recursive: true, force: true });
  });
  return { url, audience, logs, tokenFor: (sub, claims = {}) => provider.sign({ sub, aud: audience, ...claims }) };
}
