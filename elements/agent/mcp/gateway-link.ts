import './no-eval.js';
import { type ClientCapabilities, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { type ClientOptions, createTransport, gatewayUrl, type Transport } from '../../client/transport.js';
import type { TraceLog } from '../trace.js';
import { Connection } from './connection.js';

/** The revision without sessions: it holds no stream open, and a server's question comes back to the call that caused it. */
const PROTOCOL_VERSION = '2026-07-28';
/** Never sent: it carries a request's contexts through the SDK, which has one address for all requests. */
const QUERY_HEADER = 'toolbay-query';

export interface GatewayLink {
  rest: Transport;
  mcp: Connection;
}

export function contextHeaders(contexts: readonly string[]): Record<string, string> {
  return { [QUERY_HEADER]: String(new URLSearchParams(contexts.map((name) => ['context', name]))) };
}

/** The gateway's REST API and its MCP endpoint, under one sign-in. */
export function linkGateway(options: ClientOptions, trace: TraceLog, more: ClientCapabilities = {}): GatewayLink {
  const rest = createTransport({
    ...options,
    async fetch(url, init) {
      const response = await fetch(url, init);
      // A JSON-RPC error is an answer for the SDK to read, whatever its status. A problem document is a refusal.
      const isRpcError =
        !response.ok && /\/mcp(\?|$)/.test(url) && response.headers.get('content-type')?.startsWith('application/json');
      return isRpcError ? new Response(response.body, { headers: response.headers }) : response;
    },
  });
  const post = (_url: unknown, { method, headers, body, signal }: RequestInit = {}): Promise<Response> => {
    const { [QUERY_HEADER]: query, ...own } = Object.fromEntries(new Headers(headers));
    const request = {
      method,
      headers: own,
      body: body ? JSON.parse(body as string) : undefined,
      signal: signal ?? undefined,
    };
    return rest.send(query ? `../mcp?${query}` : '../mcp', request);
  };
  const address = new URL('mcp', gatewayUrl(options.gateway));
  const mcp = new Connection(
    'gateway',
    trace,
    async () => new StreamableHTTPClientTransport(address, { fetch: post }),
    {
      capabilities: { ...more, sampling: {}, elicitation: { form: {}, url: {} } },
      versionNegotiation: { mode: { pin: PROTOCOL_VERSION } },
    },
  );
  return { rest, mcp };
}
