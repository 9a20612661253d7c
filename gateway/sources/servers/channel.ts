import type { JsonObject } from '../../../core/json.js';
import { GatewayError } from '../../kernel/errors.js';
import { merge } from '../../kernel/merge.js';
import { describeDuration } from '../../kernel/timing.js';
import {
  isRequest,
  type Message,
  type Notification,
  objectAt,
  type Reply,
  replyOf,
  toNotification,
  toResponse,
} from '../../protocol/messages.js';
import type { CallContext, McpClient } from '../source.js';
import { type PendingCall, PendingCalls } from './pending-calls.js';
import { ServerRequests } from './server-requests.js';
import type { Transport, TransportEvents } from './transports/transport.js';

export interface RequestOptions {
  /** How long the server may stay silent. With none, the request stands until it is answered or cancelled. */
  readonly timeoutMs?: number;
  readonly context?: CallContext;
  readonly cancellation?: CallContext['cancellation'];
  readonly headers?: Record<string, string>;
}

export interface ChannelHooks {
  /** The one user that this channel serves, if there is only one. */
  readonly owner: string | undefined;
  /** The owner's only connected client that has roots. */
  findRootsClient(): McpClient | undefined;
  /** Returns whether the notification was about the server as a whole, and so belongs to no caller. */
  handle(notification: Notification): boolean;
  closed(error: GatewayError): void;
}

function cancelled(): GatewayError {
  return new GatewayError('cancelled', 'The call was cancelled.');
}

/** JSON-RPC with one server: pairs answers with requests, and sends all else to the caller that it belongs to. */
export class Channel {
  readonly transport: Transport;
  /** A modern server over HTTP takes the closing of a request's stream for its cancellation. */
  cancelsByClosing = false;
  /** Why it is closed, if it is. */
  failure?: GatewayError;
  /** Whether a call has timed out, with not a word from the server since. */
  hasGoneSilent = false;
  private readonly calls = new PendingCalls();
  private readonly serverRequests: ServerRequests;
  private nextId = 1;
  private lastClient?: McpClient;
  private whenIdle?: () => void;
  private retiring?: Promise<void>;
  private closing: Promise<void> = Promise.resolve();

  constructor(
    createTransport: (events: TransportEvents) => Transport,
    private readonly hooks: ChannelHooks,
  ) {
    this.serverRequests = new ServerRequests((id, reply) => this.post(toResponse(id, reply)));
    this.transport = createTransport({
      received: (message, via) => this.receive(message, via),
      ended: (id, error) => this.end(id, error),
      closed: (error) => {
        if (this.failure) return;
        const forCallers = this.withOutput(error, this.calls.usersServed < 2);
        for (const call of this.calls.all()) if (call.context) this.take(call.id)?.reject(forCallers);
        const forAll = this.withOutput(error);
        void this.close(forAll);
        hooks.closed(forAll);
      },
    });
  }

  /** Whether a caller is waiting for an answer. */
  get isBusy(): boolean {
    return this.calls.hasCallers;
  }

  get rootsGiven(): Promise<boolean> | undefined {
    return this.serverRequests.rootsGiven;
  }

  request(method: string, params: JsonObject, options: RequestOptions): Promise<Reply> {
    const { context, timeoutMs, cancellation = context?.cancellation } = options;
    if (this.failure) return Promise.reject(this.failure);
    if (cancellation?.isCancelled) return Promise.reject(cancelled());
    const id = this.nextId++;
    // Progress is always asked for, whether or not the caller wants it: it is what lets a long call go on.
    const sent = context ? merge(params, { _meta: merge(objectAt(params, '_meta'), { progressToken: id }) }) : params;
    if (context && this.hooks.owner !== undefined) this.lastClient = context.client;
    return new Promise((resolve, reject) => {
      const call: PendingCall = { id, method, context, taskId: params.taskId, resolve, reject, openQuestions: 0 };
      if (timeoutMs !== undefined) call.timer = setTimeout(() => this.timeOut(call, timeoutMs), timeoutMs);
      this.calls.add(call);
      cancellation?.onCancel(() => this.giveUp(call, cancelled()));
      this.transport.request({ jsonrpc: '2.0', id, method, params: sent }, options.headers);
    });
  }

  /** Sends a message whose loss does no harm that the next request would not show. */
  async post(message: Parameters<Transport['post']>[0]): Promise<void> {
    if (!this.failure) await this.transport.post(message).catch(() => {});
  }

  /** Closes once no caller is waiting. */
  retire(): Promise<void> {
    this.retiring ??= new Promise<void>((resolve) => {
      if (this.isBusy) this.whenIdle = resolve;
      else resolve();
    }).then(() => this.close());
    return this.retiring;
  }

  close(error = new GatewayError('upstream_unreachable', 'The connection to the server was closed.')): Promise<void> {
    if (this.failure) return this.closing;
    this.failure = error;
    for (const call of this.calls.all()) this.take(call.id)?.reject(error);
    this.serverRequests.cancelAll();
    this.closing = this.transport.close();
    return this.closing;
  }

  private take(id: unknown): PendingCall | undefined {
    const call = this.calls.take(id);
    if (!call) return undefined;
    clearTimeout(call.timer);
    if (call.openQuestions > 0) this.serverRequests.cancelFor(call);
    if (this.whenIdle && !this.isBusy) this.whenIdle();
    return call;
  }

  private end(id: number, error?: GatewayError): void {
    const call = this.take(id);
    if (!call) return;
    this.transport.abandon?.(call.id);
    call.reject(error ?? new GatewayError('upstream_failed', 'The server ended its response without an answer.'));
  }

  private timeOut(call: PendingCall, timeoutMs: number): void {
    // A server that waits for the user is not silent.
    if (call.openQuestions > 0) return void call.timer?.refresh();
    if (call.context) this.hasGoneSilent = true;
    const error = new GatewayError('upstream_timeout', `The server gave no answer for ${describeDuration(timeoutMs)}.`);
    this.giveUp(call, call.context ? error : this.withOutput(error));
  }

  /** A command's output may be about anyone who has called it. Where another user could read it, only the log gets it. */
  private withOutput(
    error: GatewayError,
    mayShow: boolean = this.hooks.owner !== undefined || this.calls.usersServed === 0,
  ): GatewayError {
    const output = this.transport.lastOutput?.();
    if (!output) return error;
    return mayShow
      ? new GatewayError(error.code, `${error.message} Its last output:\n${output}`)
      : new GatewayError(error.code, `${error.message} Its last output is in the gateway's log.`, { cause: output });
  }

  private giveUp(call: PendingCall, error: GatewayError): void {
    if (!this.take(call.id)) return;
    this.calls.noteAbandoned(call);
    const mayBeCancelled = call.method !== 'initialize' && call.method !== 'server/discover';
    if (mayBeCancelled && !this.cancelsByClosing) {
      const reason = error.code === 'cancelled' ? 'Cancelled by the caller' : 'Timed out';
      void this.post(toNotification('notifications/cancelled', { requestId: call.id, reason }));
    }
    this.transport.abandon?.(call.id);
    call.reject(error);
  }

  private receive(message: Message, via?: number): void {
    if (this.failure) return;
    this.hasGoneSilent = false;
    if (message.method === undefined) {
      // An error that names no request belongs to the one on whose response it came.
      this.take(message.id ?? via)?.resolve(replyOf(message));
    } else if (isRequest(message)) {
      const call = this.calls.tie(via, message.params, this.mayInferCaller);
      const caller = call?.context?.client;
      const owner = message.method === 'roots/list' && via === undefined ? this.hooks.findRootsClient() : undefined;
      // A server asks for roots when they change, so the question must outlive a call that happens to be running.
      if (owner && (call ? caller?.identity === owner.identity : !this.isBusy)) {
        this.serverRequests.answer(message, owner, undefined);
      } else this.serverRequests.answer(message, caller, call);
    } else this.notice(message, via);
  }

  /** Users share a stateless server's connection unasked, so who happens to be calling is no clue to whose a message is. */
  private get mayInferCaller(): boolean {
    return this.hooks.owner !== undefined || !this.transport.isStateless;
  }

  private notice(notification: Notification, via?: number): void {
    const { method, params } = notification;
    if (method === 'notifications/progress') {
      const call = this.calls.find(params?.progressToken);
      call?.timer?.refresh();
      if (params) call?.context?.progress(params);
    } else if (method === 'notifications/cancelled') {
      this.serverRequests.cancel(params?.requestId);
    } else if (!this.hooks.handle(notification)) {
      // A server waits for the answer to a question, but may log about a call long after it, during another user's.
      const call = this.calls.tie(via, params, this.mayInferCaller && this.calls.usersServed < 2);
      // Between calls, what a user's own session says goes to the client that used it last.
      const client = this.isBusy || via !== undefined ? call?.context?.client : this.lastClient;
      client?.notify(method, params);
    }
  }
}
