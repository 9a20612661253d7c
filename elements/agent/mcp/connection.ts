import './no-eval.js';
import { Client, type ClientOptions, ProtocolError, type Transport } from '@modelcontextprotocol/client';
import type { JsonObject } from '../../../core/json.js';
import { abortable } from '../abortable.js';
import { AgentError, toAgentError } from '../agent-error.js';
import type { ServerName } from '../conversation.js';
import type { TraceLog } from '../trace.js';
import { ANSWER_LOST, TracedTransport } from './traced-transport.js';

const IDENTITY = { name: 'Toolbay agent', version: '1' };
/** A call has no limit here: the gateway has its own, a user may take long to answer, and Stop is always at hand. */
const NO_TIMEOUT_MS = 2 ** 31 - 1;
/** Results are passed on whole. The SDK's own schemas would strip the fields that they do not know. */
const PASS_THROUGH = {
  '~standard': { version: 1, vendor: 'toolbay', validate: (value: unknown) => ({ value: value as JsonObject }) },
} as const;

export interface RequestOptions {
  signal: AbortSignal;
  headers?: Record<string, string>;
  onProgress?(params: JsonObject): void;
}

/** The official SDK's client for one server. It connects when it is first needed, and again after a failure. */
export class Connection {
  onNotification?: (method: string, params: JsonObject) => void;
  readonly #server: ServerName;
  readonly #trace: TraceLog;
  readonly #open: () => Promise<Transport>;
  readonly #options?: ClientOptions;
  readonly #progressHandlers = new Map<unknown, RequestOptions['onProgress']>();
  #client?: Promise<Client>;
  #connected?: Client;
  #requests = 0;
  #isHealthy = false;

  constructor(server: ServerName, trace: TraceLog, open: () => Promise<Transport>, options?: ClientOptions) {
    this.#server = server;
    this.#trace = trace;
    this.#open = open;
    this.#options = options;
    trace.setHealth(server, { status: 'idle' });
  }

  /** Rejects with an `AgentError`, or with the signal's reason. */
  async request(
    method: string,
    params: JsonObject,
    { signal, headers, onProgress }: RequestOptions,
  ): Promise<JsonObject> {
    signal.throwIfAborted();
    const progressToken = `progress-${++this.#requests}`;
    const sent: JsonObject = onProgress
      ? { ...params, _meta: { ...(params._meta as JsonObject), progressToken } }
      : params;
    const timeout = method === 'tools/call' ? NO_TIMEOUT_MS : undefined;
    this.#progressHandlers.set(progressToken, onProgress);
    try {
      this.#client ??= this.#connect();
      const client = this.#connected ?? (await abortable(this.#client, signal));
      const started = performance.now();
      const options = { signal, headers, timeout, allowInputRequired: true };
      const result = await client.request({ method, params: sent }, PASS_THROUGH, options);
      if (method === 'tools/list') this.#markHealthy({ latencyMs: performance.now() - started });
      else if (!this.#isHealthy) this.#markHealthy({});
      return result as JsonObject;
    } catch (cause) {
      signal.throwIfAborted();
      if (cause instanceof ProtocolError && cause.code !== ANSWER_LOST) {
        throw new AgentError('server_error', cause.message, { cause });
      }
      const error = toAgentError(cause, 'unreachable');
      this.#isHealthy = false;
      this.#trace.setHealth(this.#server, { status: 'error', error: error.message });
      throw error;
    } finally {
      this.#progressHandlers.delete(progressToken);
    }
  }

  async close(): Promise<void> {
    await (await this.#client?.catch(() => undefined))?.close();
    this.#trace.setHealth(this.#server, { status: 'closed' });
  }

  #markHealthy(facts: { latencyMs?: number; protocolVersion?: string }): void {
    this.#isHealthy = true;
    this.#trace.setHealth(this.#server, { status: 'ready', ...facts });
  }

  async #connect(): Promise<Client> {
    this.#trace.setHealth(this.#server, { status: 'connecting' });
    const transport = new TracedTransport(await this.#open(), this.#server, this.#trace);
    transport.onProgress = (params) => this.#progressHandlers.get(params.progressToken)?.(params);
    const client = new Client(IDENTITY, this.#options);
    client.fallbackNotificationHandler = async ({ method, params = {} }) => this.onNotification?.(method, params);
    try {
      await client.connect(transport);
    } catch (error) {
      this.#client = undefined;
      throw error;
    }
    this.#markHealthy({ protocolVersion: client.getNegotiatedProtocolVersion() });
    this.#connected = client;
    return client;
  }
}
