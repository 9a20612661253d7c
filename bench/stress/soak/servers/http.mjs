// Usage: http.mjs FAULT_FILE PORT. Servers on the official SDKs: /modern, /sessions, /sse, and /own/MARK for one user.
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { Server as EarlierServer } from '@modelcontextprotocol/sdk/server/index.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { CallToolRequestSchema, ElicitResultSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { createMcpHandler, Server } from '@modelcontextprotocol/server';
import { CAPABILITIES, onListChange, Tools } from './tools.mjs';

const [faultFile, port] = process.argv.slice(2);
/** A loopback address of its own, so that no other program takes its port while it is down. */
const HOST = '127.0.0.99';
const INFO = { name: 'http', version: '1.0.0' };
const ignore = () => {};
/** By id, each session's server and transport. */
const sessions = new Map();

const modern = createMcpHandler(
  () => {
    const tools = new Tools({ faultFile });
    const server = new Server(INFO, { capabilities: CAPABILITIES });
    server.setRequestHandler('tools/list', () => tools.list());
    server.setRequestHandler('tools/call', ({ params }, { mcpReq }) =>
      tools.call({ ...params, _meta: mcpReq._meta }, { notify: mcpReq.notify, notifyLater: ignore }),
    );
    return server;
  },
  { legacy: 'reject' },
);
const serveModern = getRequestListener((request) => modern.fetch(request), { overrideGlobalObjects: false });

async function connect(transport, owner) {
  const tools = new Tools({ faultFile, isPrivate: true, owner });
  const server = new EarlierServer(INFO, { capabilities: CAPABILITIES });
  server.setRequestHandler(ListToolsRequestSchema, () => tools.list());
  server.setRequestHandler(CallToolRequestSchema, ({ params }, { sendNotification, sendRequest }) =>
    tools.call(params, {
      notify: sendNotification,
      notifyLater: (message) => server.notification(message).catch(ignore),
      // The question is refused when the caller is on REST.
      ask: (params) => sendRequest({ method: 'elicitation/create', params }, ElicitResultSchema).catch(ignore),
    }),
  );
  server.onclose = () => sessions.delete(transport.sessionId);
  await server.connect(transport);
  return server;
}

async function serveSse(request, response, id) {
  if (request.method === 'POST') return sessions.get(id).transport.handlePostMessage(request, response);
  const transport = new SSEServerTransport('/sse', response);
  sessions.set(transport.sessionId, { transport, server: await connect(transport) });
}

async function serveSessions(request, response, id, owner) {
  if (id) return sessions.get(id).transport.handleRequest(request, response);
  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    onsessioninitialized: (opened) => void sessions.set(opened, { transport, server }),
  });
  const server = await connect(transport, owner);
  return transport.handleRequest(request, response);
}

const listener = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
  const { pathname, searchParams } = new URL(request.url, 'http://any');
  const [, kind, owner] = pathname.split('/');
  const id = request.headers['mcp-session-id'] ?? searchParams.get('sessionId');
  if (kind === 'modern') return serveModern(request, response);
  if (id ? !sessions.has(id) : kind === 'sse' && request.method !== 'GET') return response.writeHead(404).end();
  return kind === 'sse' ? serveSse(request, response, id) : serveSessions(request, response, id, owner);
});

onListChange(() => {
  modern.notify.toolsChanged();
  for (const { server } of sessions.values()) server.sendToolListChanged().catch(ignore);
});
process.on('message', () => process.send({ sessions: sessions.size }));
process.on('disconnect', () => process.exit());
listener.listen(Number(port), HOST, () => console.log(`http://${HOST}:${listener.address().port}`));
