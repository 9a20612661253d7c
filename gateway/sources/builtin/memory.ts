import { createHash } from 'node:crypto';
import { createTool, type Tool } from '../../../core/create-tool.js';
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import { parseJsonObject, readBody } from '../../kernel/read-body.js';

const DEFAULT_BASE_URL = 'https://api.supermemory.ai';
const TIMEOUT_MS = 30_000;
const MAX_ANSWER_MIB = 8;
const MAX_QUOTED_LENGTH = 300;
// Supermemory's own limits, checked here so that a model sees them in the schema.
const MAX_TEXT_LENGTH = 10_000;
const MAX_RESULTS = 100;

const NEEDS_KEY = 'Needs a Supermemory API key: set memory.apiKey in the gateway’s config.';
const NOT_UNDERSTOOD = 'Supermemory’s answer was not understood. Check memory.baseUrl in the gateway’s config.';
const REFUSALS: Readonly<Record<number, string>> = {
  400: 'Supermemory refused the request',
  401: 'Supermemory does not accept the gateway’s API key',
  402: 'The gateway’s Supermemory account is out of credit',
  403: 'The gateway’s Supermemory key may not reach this user’s memories',
  429: 'Supermemory’s rate limit or quota is used up; try again later',
};

interface Account {
  apiKey: string;
  baseUrl: string;
}

/**
 * Supermemory keeps each container tag apart, but a tag is short and has a small alphabet, so ids are hashed.
 * As JSON, because UTF-8 would make the same bytes of two different lone surrogates.
 */
function containerTagOf(user: string): string {
  return `toolbay_${createHash('sha256').update(JSON.stringify(user)).digest('hex')}`;
}

function describeRefusal(status: number, answer: JsonObject | undefined, apiKey: string): string {
  const summary = `${REFUSALS[status] ?? 'Supermemory failed'} (HTTP ${status}).`;
  // Only a 400 is about the caller's input. Other errors may describe the operator's account, so their text is not passed on.
  const reason = status === 400 ? [answer?.error, answer?.details].filter((part) => typeof part === 'string') : [];
  return `${summary} ${reason.join(': ').replaceAll(apiKey, '***').slice(0, MAX_QUOTED_LENGTH)}`.trim();
}

async function post(account: Account, path: string, body: JsonObject, signal: AbortSignal): Promise<JsonObject> {
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  let response: Response;
  let text: string | undefined;
  try {
    response = await fetch(`${account.baseUrl}${path}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${account.apiKey}`, 'content-type': 'application/json' },
      body: JSON.stringify(body),
      redirect: 'manual',
      signal: AbortSignal.any([signal, timeout]),
    });
    text = await readBody(response.body, MAX_ANSWER_MIB * 1024 * 1024);
  } catch (error) {
    if (signal.aborted) throw new Error('The call was cancelled.');
    if (timeout.aborted) throw new Error(`Supermemory did not answer within ${TIMEOUT_MS / 1000} seconds.`);
    // The code alone: fetch's messages can quote the URL or a header.
    const code = (error as { cause?: { code?: string } }).cause?.code;
    throw new Error(`Supermemory could not be reached${code ? ` (${code})` : ''}.`);
  }
  const answer = parseJsonObject(text);
  if (!response.ok) throw new Error(describeRefusal(response.status, answer, account.apiKey));
  if (text === undefined) throw new Error(`Supermemory’s answer is larger than ${MAX_ANSWER_MIB} MiB.`);
  if (!answer) throw new Error(NOT_UNDERSTOOD);
  return answer;
}

function entriesOf(list: unknown): JsonObject[] {
  if (!Array.isArray(list) || !list.every(isJsonObject)) throw new Error(NOT_UNDERSTOOD);
  return list;
}

/** The `memory` pack: long-term memories in Supermemory, one container for each user. */
export function createMemoryTools(settings: { apiKey?: string; baseUrl?: string }): Tool[] {
  const account: Account = {
    apiKey: settings.apiKey?.trim() ?? '',
    baseUrl: (settings.baseUrl || DEFAULT_BASE_URL).replace(/\/$/, ''),
  };
  const shared = { category: 'Memory', gate: (): string | undefined => (account.apiKey ? undefined : NEEDS_KEY) };
  const text = { type: 'string', pattern: '\\S', maxLength: MAX_TEXT_LENGTH };

  const addMemory = createTool<{ content: string; permanent?: boolean }>({
    ...shared,
    name: 'addMemory',
    title: 'Add a memory',
    description: 'Remember one fact about the user for later conversations.',
    inputSchema: {
      type: 'object',
      properties: {
        content: { ...text, description: 'The fact, as a sentence that stands alone.' },
        permanent: { type: 'boolean', description: 'True for a lasting trait, such as a name or a home town.' },
      },
      required: ['content'],
    },
    annotations: { destructiveHint: false, openWorldHint: false },
    async handler({ content, permanent = false }, { user, signal }) {
      // Unlike /v3/documents, this route stores the words as they are, and a search finds them at once.
      const body = { containerTag: containerTagOf(user), memories: [{ content, isStatic: permanent }] };
      const [saved] = entriesOf((await post(account, '/v4/memories', body, signal)).memories);
      if (!saved) throw new Error('Supermemory stored nothing.');
      return { id: saved.id, memory: saved.memory };
    },
  });

  const searchMemories = createTool<{ query: string; limit?: number }>({
    ...shared,
    name: 'searchMemories',
    title: 'Search memories',
    description: 'Find what has been remembered about the user, best match first.',
    inputSchema: {
      type: 'object',
      properties: {
        query: { ...text, description: 'A question or a few words.' },
        limit: { type: 'integer', minimum: 1, maximum: MAX_RESULTS, default: 10 },
      },
      required: ['query'],
    },
    annotations: { readOnlyHint: true, openWorldHint: false },
    async handler({ query, limit = 10 }, { user, signal }) {
      const body = { containerTag: containerTagOf(user), q: query, limit, searchMode: 'memories' };
      const found = entriesOf((await post(account, '/v4/search', body, signal)).results);
      return {
        memories: found.map(({ id, memory, similarity, updatedAt }) => ({ id, memory, similarity, updatedAt })),
      };
    },
  });

  return [addMemory, searchMemories];
}
