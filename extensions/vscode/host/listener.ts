// The loopback HTTP server that takes calls from the stdio server.
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import { json } from 'node:stream/consumers';
import type { ToolResult } from 'toolbay/client';
import { type Call, MAX_CALL_BYTES, refusal, TOO_LARGE } from '../calls.js';

const PORTS_TRIED = 100;
const MAX_RUNNING = 16;

export interface Listener {
  port: number;
  token: string;
  close(): void;
}

async function listenFrom(server: Server, first: number): Promise<number> {
  const last = Math.min(first + PORTS_TRIED - 1, 65_535);
  for (let port = first; port <= last; port++) {
    try {
      await once(server.listen(port, '127.0.0.1'), 'listening');
      return port;
    } catch (error) {
      // Windows answers EACCES for the ranges that it has reserved.
      if (!['EADDRINUSE', 'EACCES'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
    }
  }
  throw new Error(`No port from ${first} to ${last} is free. Set "toolbay.port" to another.`);
}

function hasToken({ headers }: IncomingMessage, token: string): boolean {
  const given = Buffer.from(headers.authorization ?? '');
  const expected = Buffer.from(`Bearer ${token}`);
  return given.length === expected.length && timingSafeEqual(given, expected);
}

async function readCall(request: IncomingMessage): Promise<Call | undefined> {
  const call = Object(await json(request).catch(() => {})) as Call;
  return typeof call.name === 'string' && typeof call.arguments === 'object' && call.arguments ? call : undefined;
}

export async function listen(
  firstPort: number,
  run: (call: Call, signal: AbortSignal) => Promise<ToolResult>,
): Promise<Listener> {
  const token = randomBytes(32).toString('base64url');
  let running = 0;

  async function answer(request: IncomingMessage, signal: AbortSignal): Promise<[number, ToolResult]> {
    const { method, url, headers } = request;
    if (!hasToken(request, token)) return [401, refusal("The token is missing, or is not this window's.")];
    if (method !== 'POST' || url !== '/call') return [404, refusal('The only route is POST /call.')];
    if (!headers['content-length']) return [411, refusal('The call must state its Content-Length.')];
    if (Number(headers['content-length']) > MAX_CALL_BYTES) return [413, refusal(TOO_LARGE)];
    const call = await readCall(request);
    if (!call) return [400, refusal('The body must be JSON with "name" and "arguments".')];
    if (running >= MAX_RUNNING) return [429, refusal(`${MAX_RUNNING} calls are running already. Wait for one to end.`)];
    running++;
    try {
      return [200, await run(call, signal)];
    } catch (error) {
      return [500, refusal((error as Error).message)];
    } finally {
      running--;
    }
  }

  const server = createServer(async (request, response) => {
    const caller = new AbortController();
    response.on('close', () => response.writableEnded || caller.abort());
    const [status, result] = await answer(request, caller.signal);
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(result));
  });
  const port = await listenFrom(server, firstPort);
  return { port, token, close: () => server.close().closeAllConnections() };
}
