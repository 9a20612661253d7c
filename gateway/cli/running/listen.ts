import { once } from 'node:events';
import { createServer, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import type { Hono } from 'hono';
import { TickBatch } from '../../kernel/tick-batch.js';

/** Longer than the common proxies keep a connection, so that none sends a request into one that is closing. */
const KEEP_ALIVE_MS = 620_000;

const LISTEN_FAULTS: Record<string, string> = {
  EADDRINUSE: 'the port is in use. Choose another with --port, or let --port 0 pick one',
  EACCES: 'permission denied. Choose a port above 1023',
  EADDRNOTAVAIL: 'this machine has no such address',
  ENOTFOUND: 'the host name is unknown',
};

export interface Listener {
  server: Server;
  port: number;
  url: string;
  /** The address for programs on this machine, when it listens on every interface. */
  localUrl: string;
  /** Takes no new connection, and ends each open one with its answer. */
  refuseConnections(): void;
}

const urlOf = (host: string, port: number): string => `http://${host.includes(':') ? `[${host}]` : host}:${port}`;

/** Node would keep it alive, and a proxy would send its next requests into it. */
function endWithAnswer(socket: Socket): void {
  // Noting each connection's response ourselves would cost every request something.
  const response = (socket as { _httpMessage?: ServerResponse | null })._httpMessage;
  if (!response) return;
  if (response.headersSent) response.once('finish', () => socket.end());
  else response.shouldKeepAlive = false;
}

/** Listens on the first of `ports` that is free. */
export async function listen(app: Hono, host: string, ports: [number, ...number[]]): Promise<Listener> {
  const answer = getRequestListener(app.fetch);
  const turn = new TickBatch();
  // Node's `requestTimeout` bounds only the arrival of a request, so it cuts no stream.
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    void turn.end().then(() => answer(request, response));
  });
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
  function refuseConnections(): void {
    server.close();
    for (const socket of sockets) endWithAnswer(socket);
  }
  const [wanted, next, ...rest] = ports;
  try {
    await once(server.listen({ port: wanted, host, backlog: 4096 }), 'listening');
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    if (code === 'EADDRINUSE' && next !== undefined) return listen(app, host, [next, ...rest]);
    throw new Error(`Cannot listen on ${urlOf(host, wanted)}: ${LISTEN_FAULTS[code] ?? message}.`);
  }
  const { port } = server.address() as AddressInfo;
  const localHost = { '0.0.0.0': '127.0.0.1', '::': '::1' }[host] ?? host;
  return { server, port, url: urlOf(host, port), localUrl: urlOf(localHost, port), refuseConnections };
}

/** Lets answers that are on their way out leave, then drops every connection. */
export async function stopListening(server: Server): Promise<void> {
  const sweep = setInterval(() => server.closeIdleConnections(), 10);
  const cutOff = setTimeout(() => server.closeAllConnections(), 2000);
  await new Promise((resolve) => server.close(resolve));
  clearInterval(sweep);
  clearTimeout(cutOff);
}
