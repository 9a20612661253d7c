import { Client, SSEClientTransport, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import type { ServerConfig } from '../../../config/types.js';
import { IMPLEMENTATION } from '../../../kernel/version.js';

const LONGEST_WAIT_MS = 30_000;

function transportFor(server: ServerConfig) {
  if (server.type === 'stdio') {
    const { command, args, env, cwd } = server;
    return new StdioClientTransport({ command, args, env, cwd, stderr: 'ignore' });
  }
  const Remote = server.type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
  return new Remote(new URL(server.url), { requestInit: { headers: server.headers } });
}

/** Starts a server as its client would, only to learn its tools' names. Undefined when it does not give them. */
export async function listToolNames(server: ServerConfig): Promise<string[] | undefined> {
  if (server.problem) return undefined;
  const client = new Client(IMPLEMENTATION, { capabilities: { roots: {}, elicitation: {} } });
  client.setRequestHandler('roots/list', () => ({ roots: [] }));
  const options = { signal: AbortSignal.timeout(LONGEST_WAIT_MS) };
  try {
    await client.connect(transportFor(server), options);
    const { tools } = await client.listTools({}, options);
    return [...new Set(tools.map(({ name }) => name))];
  } catch {
    return undefined;
  } finally {
    await client.close().catch(() => {});
  }
}
