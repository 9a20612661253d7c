import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import type { Hono } from 'hono';
import { TickBatch } from '../../kernel/tick-batch.js';

/** Longer than the common proxies keep a connection, so that none sends a request into one that is closing. */
const KEEP_ALIVE_MS = 620_000;

const LISTEN_ERRORS: Record<string, string> = {
  EADDRINUSE: 'the port is in use. Choose another with --port, or let --port 0 pick one',
  EACCES: 'permission denied. Choose a port above 1023',
  EADDRNOTAVAIL: 'this machine has no such address',
  ENOTFOUND: 'the host name is unknown',
};

export interface Listener {
  port: number;
  url: string;
  /** The address for programs on this machine, when it listens on every interface. */
  localUrl: string;
  /** Takes no new connection, and closes each open one after its current response. */
  refuseConnections(): void;
  /** Gives the responses that are being sent two seconds to finish, then drops every connection. */
  close(): Promise<void>;
}

const urlOf = (host: string, port: number): string => `http://${host.includes(':') ? `[${host}]` : host}:${port}`;

/** Closes the connection after this response. Node would keep it alive, and a proxy would send more requests into it. */
function closeAfter(response: ServerResponse, socket: Socket): void {
  if (response.headersSent) response.once('finish', () => socket.end());
  else response.setHeader('connection', 'close');
}

/** With `orAnyPort`, it takes a free port when the wanted one is in use. */
export async function listen(app: Hono, host: string, wanted: number, orAnyPort = false): Promise<Listener> {
  const handleRequest = getRequestListener(app.fetch);
  const batch = new TickBatch();
  /** Each connection's unfinished response. */
  const responses = new Map<Socket, ServerResponse | undefined>();
  // Node's `requestTimeout` bounds only the arrival of a request, so it cuts no stream.
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    const { socket } = request;
    responses.set(socket, response);
    response.on('finish', () => responses.get(socket) === response && responses.set(socket, undefined));
    void batch.end().then(() => handleRequest(request, response));
  });
  server.on('connection', (socket) => socket.once('close', () => responses.delete(socket)));
  function refuseConnections(): void {
    server.close();
    for (const [socket, response] of responses) if (response) closeAfter(response, socket);
  }
  async function close(): Promise<void> {
    const sweep = setInterval(() => server.closeIdleConnections(), 10);
    const cutOff = setTimeout(() => server.closeAllConnections(), 2000);
    await new Promise((resolve) => server.close(resolve));
    clearInterval(sweep);
    clearTimeout(cutOff);
  }
  try {
    await once(server.listen({ port: wanted, host, backlog: 4096 }), 'listening');
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    if (code === 'EADDRINUSE' && orAnyPort) return listen(app, host, 0);
    throw new Error(`Cannot listen on ${urlOf(host, wanted)}: ${LISTEN_ERRORS[code] ?? message}.`);
  }
  const { port } = server.address() as AddressInfo;
  const localHost = { '0.0.0.0': '127.0.0.1', '::': '::1' }[host] ?? host;
  return { port, url: urlOf(host, port), localUrl: urlOf(localHost, port), refuseConnections, close };
}
