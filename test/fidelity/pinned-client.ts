import { Client, LOG_LEVEL_META_KEY, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as EarlierClient } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport as EarlierHttpTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  CreateMessageRequestSchema,
  ElicitRequestSchema,
  isInitializeRequest,
  ListRootsRequestSchema,
} from '@modelcontextprotocol/sdk/types.js';
import type { Message } from '../support/servers/exact-json.js';
import { CURRENT, hasElicitation, type Revision } from '../support/servers/revisions.js';

export interface ClientSettings {
  /** Signs every answer to a server's question, so that a test can tell who was asked. */
  name?: string;
  token?: string;
}

/** An official client that speaks one revision. What differs between the two kinds of revision is evened out. */
export interface PinnedClient {
  /** The calls that both majors of the SDK share. */
  sdk: Pick<
    EarlierClient,
    | 'listTools'
    | 'callTool'
    | 'listPrompts'
    | 'listResources'
    | 'listResourceTemplates'
    | 'getPrompt'
    | 'readResource'
    | 'complete'
  >;
  /** Every message since the handshake, in the order of arrival. */
  heard: Message[];
  /** The text of each question that this client answered. */
  asked: string[];
  /** Calls a tool with `{ word }`, asking for progress under that word and for logs. Gives the result's text. */
  call(tool: string, word: string, signal?: AbortSignal): Promise<string>;
  /** Resolves to a function that unsubscribes. */
  subscribe(uri: string): Promise<() => Promise<unknown>>;
  close(): Promise<void>;
}

function createAnswers(name: string, asked: string[]) {
  return {
    sample({ params }: Message) {
      const prompt = params.messages[0].content.text;
      asked.push(prompt);
      return { role: 'assistant', model: 'none', content: { type: 'text', text: `${name} on ${prompt}` } } as const;
    },
    elicit({ params }: Message) {
      asked.push(params.message);
      return { action: 'accept', content: { name: `${name} on ${params.message}` } } as const;
    },
    roots: () => ({ roots: [{ uri: `file:///${name}` }] }),
  };
}

function overhear(transport: { onmessage?: (...args: never[]) => void }): Message[] {
  const heard: Message[] = [];
  const receive = transport.onmessage;
  transport.onmessage = (...args) => {
    heard.push(args[0] as unknown as Message);
    receive?.(...args);
  };
  return heard;
}

function textOf(result: Message): string {
  if (result.isError) throw new Error(result.content[0].text);
  return result.content[0].text;
}

async function connectCurrent(url: URL, name: string, requestInit: RequestInit): Promise<PinnedClient> {
  const asked: string[] = [];
  const answers = createAnswers(name, asked);
  const client = new Client(
    { name, version: '1.0.0' },
    { capabilities: { sampling: {}, elicitation: {}, roots: {} }, versionNegotiation: { mode: { pin: CURRENT } } },
  );
  client.setRequestHandler('sampling/createMessage', answers.sample);
  client.setRequestHandler('elicitation/create', answers.elicit);
  client.setRequestHandler('roots/list', answers.roots);
  const transport = new StreamableHTTPClientTransport(url, { requestInit });
  await client.connect(transport);
  await client.listen({ toolsListChanged: true, promptsListChanged: true, resourcesListChanged: true });
  return {
    sdk: client as unknown as PinnedClient['sdk'],
    heard: overhear(transport),
    asked,
    async call(tool, word, signal) {
      const _meta = { progressToken: word, [LOG_LEVEL_META_KEY]: 'info' };
      return textOf(await client.callTool({ name: tool, arguments: { word }, _meta }, { signal }));
    },
    async subscribe(uri) {
      const subscription = await client.listen({ resourceSubscriptions: [uri] });
      return () => subscription.close();
    },
    close: () => client.close(),
  };
}

/** The SDK always asks for its newest revision, so the request is changed on its way out. */
function pin(transport: Transport, revision: Revision): void {
  const send = transport.send.bind(transport);
  transport.send = (message, options) => {
    if (isInitializeRequest(message)) message.params.protocolVersion = revision;
    return send(message, options);
  };
  const setHeader = transport.setProtocolVersion?.bind(transport);
  transport.setProtocolVersion = (agreed) => {
    if (agreed !== revision) throw new Error(`Asked for ${revision} and was given ${agreed}`);
    // The version header came with 2025-06-18.
    if (revision >= '2025-06-18') setHeader?.(agreed);
  };
}

async function connectEarlier(url: URL, revision: Revision, name: string, requestInit: RequestInit) {
  const asked: string[] = [];
  const answers = createAnswers(name, asked);
  const capabilities = { sampling: {}, roots: {}, ...(hasElicitation(revision) && { elicitation: {} }) };
  const client = new EarlierClient({ name, version: '1.0.0' }, { capabilities });
  client.setRequestHandler(CreateMessageRequestSchema, answers.sample);
  client.setRequestHandler(ListRootsRequestSchema, answers.roots);
  if (hasElicitation(revision)) client.setRequestHandler(ElicitRequestSchema, answers.elicit);

  // The SDK opens its listening stream in the background, and a change before that would be missed.
  let onListening = () => {};
  const listening = new Promise<void>((resolve) => {
    onListening = resolve;
  });
  const watchedFetch: typeof fetch = async (input, init) => {
    const response = await fetch(input, init);
    if ((init?.method ?? 'GET') === 'GET') onListening();
    return response;
  };
  const HttpTransport = revision === '2024-11-05' ? SSEClientTransport : EarlierHttpTransport;
  const transport = new HttpTransport(url, { requestInit, fetch: watchedFetch });
  pin(transport, revision);
  await client.connect(transport);
  await Promise.all([listening, client.setLoggingLevel('info')]);
  return {
    sdk: client,
    heard: overhear(transport),
    asked,
    async call(tool, word, signal) {
      const params = { name: tool, arguments: { word }, _meta: { progressToken: word } };
      return textOf(await client.callTool(params, undefined, { signal }));
    },
    async subscribe(uri) {
      await client.subscribeResource({ uri });
      return () => client.unsubscribeResource({ uri });
    },
    close: () => client.close(),
  } satisfies PinnedClient;
}

export function connectPinned(url: string, revision: Revision, settings: ClientSettings = {}): Promise<PinnedClient> {
  const { name = 'client', token } = settings;
  const requestInit = { headers: token ? { authorization: `Bearer ${token}` } : undefined };
  return revision === CURRENT
    ? connectCurrent(new URL(url), name, requestInit)
    : connectEarlier(new URL(url), revision, name, requestInit);
}

/** The params of each notification of one kind, such as `progress`, among some messages. */
export function notices(messages: Message[], kind: string): Message[] {
  return messages.filter((message) => message.method === `notifications/${kind}`).map((message) => message.params);
}
