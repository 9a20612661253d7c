// Stands in for Supermemory's `POST /v4/memories` and `POST /v4/search`, with the limits and errors that its docs give.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { z } from 'zod';

const containerTag = z
  .string()
  .max(100)
  .regex(/^[a-zA-Z0-9_:-]+$/);
const addRequest = z.strictObject({
  containerTag,
  memories: z
    .array(z.strictObject({ content: z.string().min(1).max(10_000), isStatic: z.boolean().default(false) }))
    .min(1)
    .max(100),
});
const searchRequest = z.strictObject({
  containerTag: containerTag.optional(),
  q: z.string().min(1),
  limit: z.int().min(1).max(100).default(10),
  searchMode: z.enum(['memories', 'hybrid', 'documents']).default('memories'),
});

export function createSupermemory(apiKey: string) {
  const stored: { id: string; tag: string; memory: string; isStatic: boolean; createdAt: string }[] = [];

  function add(body: unknown): object {
    const { containerTag: tag, memories } = addRequest.parse(body);
    const added = memories.map(({ content, isStatic }) => {
      const entry = { id: `mem_${stored.length + 1}`, memory: content, isStatic, createdAt: new Date().toISOString() };
      stored.push({ ...entry, tag });
      return entry;
    });
    return { documentId: null, memories: added };
  }

  /** Matches by substring where the service matches by meaning. With no tag it searches everyone's. */
  function search(body: unknown): object {
    const { containerTag: tag, q, limit } = searchRequest.parse(body);
    const results = stored
      .filter((entry) => (tag === undefined || entry.tag === tag) && entry.memory.includes(q))
      .slice(0, limit)
      .map(({ id, memory, createdAt }) => ({ id, memory, similarity: 1, metadata: null, updatedAt: createdAt }));
    return { results, timing: 1, total: results.length };
  }

  async function listener(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const answer = (status: number, body: object) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (request.headers.authorization !== `Bearer ${apiKey}`) return answer(401, { error: 'Unauthorized' });
    const route = { 'POST /v4/memories': add, 'POST /v4/search': search }[`${request.method} ${request.url}`];
    if (!route) return answer(404, { error: 'Not found' });
    try {
      return answer(200, route(await json(request)));
    } catch (error) {
      return answer(400, { error: 'Invalid request parameters', details: String(error) });
    }
  }

  return { stored, listener };
}
