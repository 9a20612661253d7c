import { randomUUID } from 'node:crypto';
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { decode, encode, type Message } from './exact-json.js';
import { type Listening, listenOnLoopback } from './loopback.js';
import { CURRENT, type Revision } from './revisions.js';

/** One request that the server is answering. */
export interface Exchange {
  id: unknown;
  /** For a handler that writes its own bytes, and then returns nothing. */
  response: ServerResponse;
  notify(method: string, params?: Message): void;
  /** Sends a request on this exchange's stream, and gives the whole answer. */
  ask(method: string, params?: Message): Promise<Message>;
}

/** Returns the result, or throws `{ error }`. */
export type Handler = (params: Message, exchange: Exchange) => unknown;

export interface Script {
  revision?: Exclude<Revision, '2024-11-05'>;
  /** Beyond the usual ones. */
  capabilities?: Message;
  tools?: unknown[];
  prompts?: unknown[];
  resources?: unknown[];
  resourceTemplates?: unknown[];
  /** By method. These win over the lists above. */
  on?: Record<string, Handler>;
  /** Sees each HTTP request first, and returns true when it has answered it. */
  intercept?(request: IncomingMessage, response: ServerResponse): boolean;
}

export interface ScriptedServer extends Listening {
  /** Each message of one method that has arrived, with its request's headers. */
  received(method: string): (Message & { headers: IncomingHttpHeaders })[];
  /** Writes a message on every listening stream. */
  broadcast(message: Message): void;
  /** How many listening streams are open. */
  listeners(): number;
}

export const tool = (name: string, more: Message = {}) => ({ name, inputSchema: { type: 'object' }, ...more });

const CAPABILITIES = {
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  completions: {},
  logging: {},
};
const SUBSCRIPTION_ID = 'io.modelcontextprotocol/subscriptionId';

function stream(response: ServerResponse, message?: Message): void {
  if (!response.headersSent) response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
  if (message) response.write(`data: ${encode({ jsonrpc: '2.0', ...message })}\n\n`);
}

/** A server with no SDK in it, so that it sends exactly what its script says and notes exactly what arrives. */
export async function startScripted(script: Script): Promise<ScriptedServer> {
  const { revision = '2025-11-25' } = script;
  const current = revision === CURRENT;
  const capabilities = { ...CAPABILITIES, ...script.capabilities };
  const received: Message[] = [];
  const questions = new Map<unknown, (answer: Message) => void>();
  /** Each with the `_meta` that its notifications carry. */
  const listeners = new Map<ServerResponse, Message | undefined>();

  function listen(response: ServerResponse, _meta?: Message): void {
    listeners.set(response, _meta);
    response.on('close', () => listeners.delete(response));
    stream(response);
  }
  const cache = current ? { ttlMs: 0, cacheScope: 'private' } : {};
  const ofThisKind: Record<string, Handler> = current
    ? {
        'server/discover': () => ({ supportedVersions: [CURRENT], capabilities, ...cache }),
        'subscriptions/listen'({ notifications }, { id, response, notify }) {
          listen(response, { [SUBSCRIPTION_ID]: id });
          notify('notifications/subscriptions/acknowledged', { notifications, _meta: { [SUBSCRIPTION_ID]: id } });
        },
      }
    : {
        initialize(_, { response }) {
          response.setHeader('mcp-session-id', randomUUID());
          return { protocolVersion: revision, capabilities, serverInfo: { name: 's', version: '1' } };
        },
        ping: () => ({}),
        'logging/setLevel': () => ({}),
        'resources/subscribe': () => ({}),
        'resources/unsubscribe': () => ({}),
      };
  const handlers: Record<string, Handler> = {
    ...ofThisKind,
    'tools/list': () => ({ tools: script.tools ?? [], ...cache }),
    'prompts/list': () => ({ prompts: script.prompts ?? [], ...cache }),
    'resources/list': () => ({ resources: script.resources ?? [], ...cache }),
    'resources/templates/list': () => ({ resourceTemplates: script.resourceTemplates ?? [], ...cache }),
    'tools/call': ({ name }) => ({ content: [{ type: 'text', text: name }] }),
    ...script.on,
  };

  async function answer({ id, method, params = {} }: Message, response: ServerResponse): Promise<void> {
    const exchange: Exchange = {
      id,
      response,
      notify: (method, params) => stream(response, { method, params }),
      ask: (method, params) =>
        new Promise((resolve) => {
          const id = questions.size;
          questions.set(id, resolve);
          stream(response, { id, method, params });
        }),
    };
    let reply: Message;
    try {
      const handler = handlers[method];
      if (!handler) throw { error: { code: -32601, message: 'Method not found' } };
      const result = await handler(params, exchange);
      if (result === undefined) return;
      reply = { id, result: current ? { resultType: 'complete', ...result } : result };
    } catch (thrown) {
      if (thrown instanceof Error) throw thrown;
      reply = { id, ...(thrown as Message) };
    }
    if (response.headersSent) {
      stream(response, reply);
      response.end();
    } else response.writeHead(200, { 'content-type': 'application/json' }).end(encode({ jsonrpc: '2.0', ...reply }));
  }

  const listening = await listenOnLoopback(async (request, response) => {
    if (script.intercept?.(request, response)) return;
    if (request.method === 'GET' && request.headers['mcp-session-id']) return listen(response);
    if (request.method !== 'POST') return void response.writeHead(405).end();
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    const message = decode(body);
    received.push({ ...message, headers: request.headers });
    if (message.method && 'id' in message) return answer(message, response);
    if (!message.method) questions.get(message.id)?.(message);
    response.writeHead(202).end();
  });

  return {
    ...listening,
    received: (method) => received.filter((message) => message.method === method) as never,
    broadcast(message) {
      for (const [response, _meta] of listeners) {
        stream(response, _meta ? { ...message, params: { ...message.params, _meta } } : message);
      }
    },
    listeners: () => listeners.size,
  };
}
