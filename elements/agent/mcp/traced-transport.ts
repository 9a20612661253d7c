import type { JSONRPCMessage, Transport, TransportSendOptions } from '@modelcontextprotocol/client';
import type { JsonObject } from '../../../core/json.js';
import type { ServerName } from '../conversation.js';
import { clip, type LogEntry, type RpcEntry, type TraceLog } from '../trace.js';

/** The code of the error that stands in for an answer which never came. */
export const ANSWER_LOST = -32099;

interface Message {
  id?: string | number;
  method?: string;
  params?: JsonObject;
  error?: { message: string };
}

/** Sits between a client and its transport, and pairs each request with its reply in the trace. */
export class TracedTransport implements Transport {
  onclose?: Transport['onclose'];
  onerror?: Transport['onerror'];
  onmessage?: Transport['onmessage'];
  /** Progress is taken here, because the SDK drops an update that its result follows at once. */
  onProgress?: (params: JsonObject) => void;
  readonly hasPerRequestStream?: boolean;
  readonly #inner: Transport;
  readonly #server: ServerName;
  readonly #trace: TraceLog;
  readonly #unanswered = new Map<unknown, (outcome: Partial<RpcEntry>) => void>();

  constructor(inner: Transport, server: ServerName, trace: TraceLog) {
    this.#inner = inner;
    this.#server = server;
    this.#trace = trace;
    this.hasPerRequestStream = inner.hasPerRequestStream;
    inner.onmessage = (message) => this.#receive(message);
    inner.onerror = (error) => this.onerror?.(error);
    inner.onclose = () => {
      for (const id of this.#unanswered.keys()) this.#end(id, { error: 'The connection was closed.' });
      this.onclose?.();
    };
  }

  start(): Promise<void> {
    return this.#inner.start();
  }

  close(): Promise<void> {
    return this.#inner.close();
  }

  setProtocolVersion(version: string): void {
    this.#inner.setProtocolVersion?.(version);
  }

  async send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    const { id, method, params } = message as Message;
    const end = method === undefined ? undefined : this.#record('sent', method, message);
    if (method === 'notifications/cancelled') this.#end(params?.requestId, { error: 'Cancelled.' });
    if (!end || id === undefined) return this.#inner.send(message, options);
    this.#unanswered.set(id, end);
    options?.requestSignal?.addEventListener('abort', () => this.#end(id, { error: 'Cancelled.' }));
    const onRequestStreamEnd = (): void => {
      const error = { code: ANSWER_LOST, message: 'The connection ended before the answer came. A call may have run.' };
      if (this.#unanswered.has(id)) this.#receive({ jsonrpc: '2.0', id, error });
    };
    try {
      await this.#inner.send(message, { ...options, onRequestStreamEnd });
    } catch (error) {
      this.#end(id, { error: (error as Error).message });
      throw error;
    }
  }

  #receive(message: JSONRPCMessage): void {
    const { id, method, params = {}, error } = message as Message;
    if (method === undefined) this.#end(id, { reply: clip(message), error: error?.message });
    else this.#record('received', method, message);
    if (method === 'notifications/message') {
      const { level, logger, data } = params as Pick<LogEntry, 'level' | 'logger' | 'data'>;
      this.#trace.add<LogEntry>({ kind: 'log', server: this.#server, level, logger, data: clip(data) });
    }
    if (method === 'notifications/progress') this.onProgress?.(params);
    else this.onmessage?.(message);
  }

  #record(
    direction: RpcEntry['direction'],
    method: string,
    message: JSONRPCMessage,
  ): (outcome: Partial<RpcEntry>) => void {
    return this.#trace.add<RpcEntry>({ kind: 'rpc', server: this.#server, direction, method, message: clip(message) });
  }

  #end(id: unknown, outcome: Partial<RpcEntry>): void {
    this.#unanswered.get(id)?.(outcome);
    this.#unanswered.delete(id);
  }
}
