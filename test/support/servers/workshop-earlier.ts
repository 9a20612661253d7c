import { randomUUID } from 'node:crypto';
import type { RequestListener } from 'node:http';
import { completable } from '@modelcontextprotocol/sdk/server/completable.js';
import { McpServer, ResourceTemplate } from '@modelcontextprotocol/sdk/server/mcp.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  CreateMessageResultSchema,
  ElicitResultSchema,
  isInitializeRequest,
  ListRootsResultSchema,
  SubscribeRequestSchema,
  UnsubscribeRequestSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { hasElicitation, type Revision } from './revisions.js';
import { completeCity, fromUser, nameForm, says, WORD, Workshop } from './workshop-tools.js';

/** A workshop server on the SDK's 1.x package, held to one of the revisions that have a handshake. */
export class EarlierWorkshop extends Workshop {
  /** Each open session, with the URIs that it has subscribed to. */
  readonly #sessions = new Map<McpServer, Set<string>>();

  constructor(
    name: string,
    readonly revision: Revision,
  ) {
    super(name);
  }

  async connect(transport: Transport): Promise<void> {
    const server = new McpServer(
      { name: this.name, version: '1.0.0' },
      { capabilities: { logging: {}, resources: { subscribe: true } } },
    );
    this.#addTools(server);
    this.#addReading(server);
    for (const word of this.grown) this.#addGrown(server, word);
    server.server.onclose = () => this.#sessions.delete(server);
    await server.connect(transport);
    // The SDK agrees to whichever revision it is asked for, so it is only ever asked for this one.
    const receive = transport.onmessage;
    transport.onmessage = (message, extra) => {
      if (isInitializeRequest(message)) message.params.protocolVersion = this.revision;
      receive?.(message, extra);
    };
  }

  /** HTTP+SSE for 2024-11-05, and Streamable HTTP after it. */
  overHttp(): RequestListener {
    return this.revision === '2024-11-05' ? this.#overSse() : this.#overStreamableHttp();
  }

  #overSse(): RequestListener {
    const transports = new Map<string, SSEServerTransport>();
    return async (request, response) => {
      if (request.method === 'GET') {
        const transport = new SSEServerTransport('/messages', response);
        transports.set(transport.sessionId, transport);
        return this.connect(transport);
      }
      const transport = transports.get(new URL(request.url ?? '', 'http://any').searchParams.get('sessionId') ?? '');
      return transport ? transport.handlePostMessage(request, response) : response.writeHead(405).end();
    };
  }

  #overStreamableHttp(): RequestListener {
    const transports = new Map<unknown, StreamableHTTPServerTransport>();
    return async (request, response) => {
      const id = request.headers['mcp-session-id'];
      if (id) return transports.get(id)?.handleRequest(request, response) ?? response.writeHead(404).end();
      const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (opened) => void transports.set(opened, transport),
        onsessionclosed: (closed) => void transports.delete(closed),
      });
      await this.connect(transport);
      return transport.handleRequest(request, response);
    };
  }

  #addTools(server: McpServer): void {
    server.registerTool('echo', WORD, ({ word }) => says(`${this.name} heard ${word}`));
    server.registerTool('count', WORD, async ({ word }, { _meta, sendNotification }) => {
      for (const progress of [1, 2, 3]) {
        const params = { progressToken: _meta?.progressToken ?? '', progress, total: 3, message: word };
        await sendNotification({ method: 'notifications/progress', params });
      }
      return says(word);
    });
    server.registerTool('wait', WORD, async ({ word }, { _meta, sendNotification, signal }) => {
      const params = { progressToken: _meta?.progressToken ?? '', progress: 0 };
      await sendNotification({ method: 'notifications/progress', params });
      return this.waitForCancel(word, signal);
    });
    server.registerTool('cancelled', WORD, ({ word }) => says(String(this.cancelled.includes(word))));
    server.registerTool('log', WORD, async ({ word }, { sendNotification }) => {
      await sendNotification({ method: 'notifications/message', params: { level: 'warning', data: word } });
      return says(word);
    });
    server.registerTool('sample', WORD, async ({ word }, { sendRequest }) => {
      const params = { ...fromUser(word), maxTokens: 10 };
      const answer = await sendRequest({ method: 'sampling/createMessage', params }, CreateMessageResultSchema);
      return says(answer.content.type === 'text' ? answer.content.text : '');
    });
    server.registerTool('roots', WORD, async (_, { sendRequest }) => {
      const { roots } = await sendRequest({ method: 'roots/list' }, ListRootsResultSchema);
      return says(roots.map((root) => root.uri).join());
    });
    if (hasElicitation(this.revision)) {
      server.registerTool('elicit', WORD, async ({ word }, { sendRequest }) => {
        const answer = await sendRequest({ method: 'elicitation/create', params: nameForm(word) }, ElicitResultSchema);
        return says(String(answer.content?.name));
      });
    }
    server.registerTool('grow', WORD, ({ word }) => {
      this.grown.push(word);
      for (const session of this.#sessions.keys()) this.#addGrown(session, word);
      return says(word);
    });
    server.registerTool('touch', WORD, async ({ word }) => {
      const uri = this.uri(`notes/${word}`);
      for (const [session, uris] of this.#sessions) {
        if (uris.has(uri)) await session.server.sendResourceUpdated({ uri });
      }
      return says(word);
    });
  }

  #addReading(server: McpServer): void {
    server.registerPrompt('visit', { argsSchema: { city: completable(z.string(), completeCity) } }, ({ city }) =>
      fromUser(`${this.name} visits ${city}`),
    );
    const read = (uri: URL) => ({ contents: [{ uri: uri.href, text: `${this.name} read ${uri.pathname}` }] });
    server.registerResource('readme', this.uri('readme'), {}, read);
    const notes = new ResourceTemplate(this.uri('notes/{city}'), { list: undefined, complete: { city: completeCity } });
    server.registerResource('notes', notes, {}, read);

    const subscribed = new Set<string>();
    this.#sessions.set(server, subscribed);
    server.server.setRequestHandler(SubscribeRequestSchema, ({ params }) => {
      subscribed.add(params.uri);
      return {};
    });
    server.server.setRequestHandler(UnsubscribeRequestSchema, ({ params }) => {
      subscribed.delete(params.uri);
      return {};
    });
  }

  #addGrown(server: McpServer, word: string): void {
    server.registerTool(word, WORD, () => says(word));
    server.registerPrompt(word, {}, () => fromUser(word));
    server.registerResource(word, this.uri(word), {}, () => ({ contents: [] }));
  }
}
