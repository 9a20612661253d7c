import type { RequestListener } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import {
  acceptedContent,
  completable,
  createMcpHandler,
  inputRequired,
  inputResponse,
  McpServer,
  ResourceTemplate,
  type ServerNotifier,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';
import { completeCity, fromUser, nameForm, says, WORD, Workshop } from './workshop-tools.js';

/** A workshop server on the SDK's 2.x package. It speaks 2026-07-28 and refuses everything earlier. */
export class CurrentWorkshop extends Workshop {
  /** Over HTTP a server lives for one request, so the handler tells of changes. Over stdio the server does. */
  #notifier?: ServerNotifier;

  overHttp(): RequestListener {
    const handler = createMcpHandler(() => this.#build(), { legacy: 'reject' });
    this.#notifier = handler.notify;
    return getRequestListener((request) => handler.fetch(request), { overrideGlobalObjects: false });
  }

  overStdio(): void {
    serveStdio(() => this.#build(), { legacy: 'reject' });
  }

  #build(): McpServer {
    const server = new McpServer(
      { name: this.name, version: '1.0.0' },
      { capabilities: { logging: {}, resources: { subscribe: true } } },
    );
    this.#addTools(server);
    this.#addQuestions(server);
    this.#addReading(server);
    for (const word of this.grown) this.#addGrown(server, word);
    return server;
  }

  #addTools(server: McpServer): void {
    server.registerTool('echo', WORD, ({ word }) => says(`${this.name} heard ${word}`));
    server.registerTool('count', WORD, async ({ word }, { mcpReq }) => {
      for (const progress of [1, 2, 3]) {
        const params = { progressToken: mcpReq._meta?.progressToken, progress, total: 3, message: word };
        await mcpReq.notify({ method: 'notifications/progress', params });
      }
      return says(word);
    });
    server.registerTool('wait', WORD, async ({ word }, { mcpReq }) => {
      const params = { progressToken: mcpReq._meta?.progressToken, progress: 0 };
      await mcpReq.notify({ method: 'notifications/progress', params });
      return this.waitForCancel(word, mcpReq.signal);
    });
    server.registerTool('cancelled', WORD, ({ word }) => says(String(this.cancelled.includes(word))));
    server.registerTool('log', WORD, async ({ word }, { mcpReq }) => {
      await mcpReq.log('warning', word);
      return says(word);
    });
    server.registerTool('grow', WORD, ({ word }) => {
      this.grown.push(word);
      this.#addGrown(server, word);
      this.#notifier?.toolsChanged();
      this.#notifier?.promptsChanged();
      this.#notifier?.resourcesChanged();
      return says(word);
    });
    server.registerTool('touch', WORD, async ({ word }) => {
      const uri = this.uri(`notes/${word}`);
      if (this.#notifier) this.#notifier.resourceUpdated(uri);
      else await server.server.sendResourceUpdated({ uri });
      return says(word);
    });
  }

  #addQuestions(server: McpServer): void {
    server.registerTool('sample', WORD, ({ word }, { mcpReq }) => {
      const answer = inputResponse(mcpReq.inputResponses, 'model');
      if (answer.kind === 'sampling') return says((answer.result.content as { text: string }).text);
      return inputRequired({
        inputRequests: { model: inputRequired.createMessage({ ...fromUser(word), maxTokens: 10 }) },
      });
    });
    server.registerTool('roots', WORD, (_, { mcpReq }) => {
      const answer = inputResponse(mcpReq.inputResponses, 'roots');
      if (answer.kind === 'roots') return says(answer.roots.map((root) => root.uri).join());
      return inputRequired({ inputRequests: { roots: inputRequired.listRoots() } });
    });
    server.registerTool('elicit', WORD, ({ word }, { mcpReq }) => {
      const answer = acceptedContent(mcpReq.inputResponses, 'user');
      if (answer) return says(String(answer.name));
      return inputRequired({ inputRequests: { user: inputRequired.elicit(nameForm(word)) } });
    });
  }

  #addReading(server: McpServer): void {
    const argsSchema = z.object({ city: completable(z.string(), completeCity) });
    server.registerPrompt('visit', { argsSchema }, ({ city }) => fromUser(`${this.name} visits ${city}`));
    const read = (uri: URL) => ({ contents: [{ uri: uri.href, text: `${this.name} read ${uri.pathname}` }] });
    server.registerResource('readme', this.uri('readme'), {}, read);
    const notes = new ResourceTemplate(this.uri('notes/{city}'), { list: undefined, complete: { city: completeCity } });
    server.registerResource('notes', notes, {}, read);
  }

  #addGrown(server: McpServer, word: string): void {
    server.registerTool(word, WORD, () => says(word));
    server.registerPrompt(word, {}, () => fromUser(word));
    server.registerResource(word, this.uri(word), {}, () => ({ contents: [] }));
  }
}
