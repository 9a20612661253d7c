import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';

export interface PortRequest {
  number: number;
  /** A port that the user asked for is never swapped for another. */
  exact: boolean;
}

/** A server on loopback, with no request handler yet. */
export async function listen(request: PortRequest): Promise<{ server: Server; port: number; url: string }> {
  const server = createServer().listen(request.number, '127.0.0.1');
  try {
    await once(server, 'listening');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    if (request.exact) throw new Error(`Port ${request.number} is in use. Choose another, or 0 for any free one.`);
    return listen({ number: 0, exact: true });
  }
  const { port } = server.address() as AddressInfo;
  return { server, port, url: `http://127.0.0.1:${port}` };
}

export function close(server: Server): Promise<unknown> {
  const closed = new Promise((resolve) => server.close(resolve));
  server.closeAllConnections();
  return closed;
}

/** The port to hand to another process: the requested one while it is free, else 0. */
export async function findPort(request: PortRequest): Promise<number> {
  const { server, port } = await listen(request);
  await close(server);
  return port === request.number ? port : 0;
}
