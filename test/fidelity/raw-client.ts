import { createParser } from 'eventsource-parser';
import { decode, encode, type Message } from '../support/servers/exact-json.js';
import { CURRENT, type Revision } from '../support/servers/revisions.js';

export interface RawSettings {
  revision?: Exclude<Revision, '2024-11-05'>;
  token?: string;
  capabilities?: Message;
  /** Gives `{ result }` or `{ error }` for a server's request. */
  answer?(request: Message): Message | Promise<Message>;
}

interface Sending {
  id?: unknown;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

/** A client with no SDK in it, so that nothing is stripped, rounded or checked on the way. */
export class RawClient {
  /** Every request and notification that came, on any stream. */
  readonly heard: Message[] = [];
  /** The result of `initialize`. */
  greeting?: Message;
  readonly #headers: Record<string, string>;
  readonly #closed = new AbortController();
  readonly #revision: Revision;
  #lastId = 0;
  /** Of the last event that had one, on any stream. */
  lastEventId?: string;

  private constructor(
    readonly url: string,
    readonly settings: RawSettings,
  ) {
    this.#revision = settings.revision ?? '2025-11-25';
    this.#headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
    if (settings.token) this.#headers.authorization = `Bearer ${settings.token}`;
    if (this.#revision >= '2025-06-18') this.#headers['mcp-protocol-version'] = this.#revision;
  }

  /** Shakes hands, where its revision does, and opens the listening stream. */
  static async connect(url: string, settings: RawSettings = {}): Promise<RawClient> {
    const client = new RawClient(url, settings);
    if (client.#revision === CURRENT) return client;
    client.greeting = await client.result('initialize', {
      protocolVersion: client.#revision,
      capabilities: settings.capabilities ?? {},
      clientInfo: { name: 'raw', version: '1' },
    });
    await client.post({ jsonrpc: '2.0', method: 'notifications/initialized' });
    const listening = await fetch(url, { headers: client.#headers, signal: client.#closed.signal });
    client.#read(listening).catch(() => {});
    return client;
  }

  /** Sends any body, and gives the status and the responses. */
  async post(body: unknown, { headers, signal }: Sending = {}): Promise<{ status: number; responses: Message[] }> {
    const response = await fetch(this.url, {
      method: 'POST',
      headers: { ...this.#headers, ...headers },
      body: typeof body === 'string' ? body : encode(body),
      signal: signal ?? this.#closed.signal,
    });
    const session = response.headers.get('mcp-session-id');
    if (session) this.#headers['mcp-session-id'] = session;
    return { status: response.status, responses: await this.#read(response) };
  }

  /** Gives the whole response. */
  async request(method: string, params: Message = {}, sending: Sending = {}): Promise<Message> {
    const message = { jsonrpc: '2.0', id: sending.id ?? ++this.#lastId, method, params };
    const headers: Record<string, string> = {};
    if (this.#revision === CURRENT) {
      const _meta = {
        'io.modelcontextprotocol/protocolVersion': CURRENT,
        'io.modelcontextprotocol/clientCapabilities': this.settings.capabilities ?? {},
        ...params._meta,
      };
      message.params = { ...params, _meta };
      headers['mcp-method'] = method;
      const name = params.name ?? params.uri ?? params.taskId;
      if (name) headers['mcp-name'] = `=?base64?${Buffer.from(name).toString('base64')}?=`;
    }
    const { status, responses } = await this.post(message, { ...sending, headers: { ...headers, ...sending.headers } });
    if (responses.length !== 1) throw new Error(`${method} got ${responses.length} responses, with status ${status}`);
    return responses[0] as Message;
  }

  /** Gives the result, and throws when there is none. */
  async result(method: string, params?: Message, sending?: Sending): Promise<Message> {
    const response = await this.request(method, params, sending);
    if (!response.result) throw new Error(`${method} failed: ${encode(response)}`);
    return response.result;
  }

  call(name: string, args: Message = {}, more: Message = {}): Promise<Message> {
    return this.result('tools/call', { name, arguments: args, ...more });
  }

  /** Every page of one list. */
  async list(kind: 'tools' | 'prompts' | 'resources' | 'resourceTemplates'): Promise<Message[]> {
    const method = kind === 'resourceTemplates' ? 'resources/templates/list' : `${kind}/list`;
    let items: Message[] = [];
    let cursor: string | undefined;
    do {
      const page = await this.result(method, { cursor });
      items = items.concat(page[kind]);
      cursor = page.nextCursor;
    } while (cursor !== undefined);
    return items;
  }

  async names(kind: 'tools' | 'prompts' = 'tools'): Promise<string[]> {
    return (await this.list(kind)).map((item) => item.name);
  }

  /** Asks for the rest of a broken stream, and gives the responses on it. */
  async resume(lastEventId: string): Promise<Message[]> {
    return this.#read(await fetch(this.url, { headers: { ...this.#headers, 'last-event-id': lastEventId } }));
  }

  close(): void {
    this.#closed.abort();
  }

  async #read(response: Response): Promise<Message[]> {
    if (!response.headers.get('content-type')?.includes('text/event-stream')) {
      const body = await response.text();
      return body ? [decode(body)].flat() : [];
    }
    const responses: Message[] = [];
    const parser = createParser({
      onEvent: ({ id, data }) => {
        this.lastEventId = id ?? this.lastEventId;
        for (const message of data ? [decode(data)].flat() : []) {
          if (message.method) this.#hear(message).catch(() => {});
          else responses.push(message);
        }
      },
    });
    for await (const chunk of response.body?.pipeThrough(new TextDecoderStream()) ?? []) parser.feed(chunk);
    return responses;
  }

  async #hear(message: Message): Promise<void> {
    this.heard.push(message);
    if (!('id' in message)) return;
    const reply = (await this.settings.answer?.(message)) ?? { error: { code: -32601, message: 'Method not found' } };
    await this.post({ jsonrpc: '2.0', id: message.id, ...reply });
  }
}
