import { randomUUID } from 'node:crypto';
import type { JsonObject } from '../../core/json.js';
import type { Principal } from '../auth/principal.js';
import { nameInClientInfo } from '../calls/client-name.js';
import { stringifyJson } from '../protocol/json.js';
import { errorReply, objectAt, type Reply, type Request, RPC_CODES, toNotification } from '../protocol/messages.js';
import { META, RELATED_TASK, reachesLevel } from '../protocol/revisions.js';
import { Cancellation } from '../sources/cancellation.js';
import type { CallContext, McpClient } from '../sources/source.js';
import { type Answer, encode, modernise } from './answers.js';
import { ANSWER_WAIT_MS } from './client-session.js';
import type { Exchange } from './exchange.js';

/** Marks a `requestState` as the gateway's own. Any other is a server's, and is passed on. */
export const PARKED_PREFIX = 'toolbay-parked:';

interface Question {
  readonly request: { method: string; params?: JsonObject };
  settle(reply: Reply): void;
}

/** A legacy server's request, less what has no meaning inside an `input_required` result. */
function toInputParams({ _meta, elicitationId: _elicitationId, ...asked }: JsonObject): JsonObject {
  const { progressToken: _progressToken, [RELATED_TASK]: _task, ...meta } = objectAt({ _meta }, '_meta');
  return Object.keys(meta).length > 0 ? { ...asked, _meta: meta } : asked;
}

/**
 * A modern client's request. Such a client takes no requests, so when a legacy server asks it something, the call
 * is parked: the client gets `input_required`, and its next try carries the answers and takes the call up again.
 */
export class ModernCall implements CallContext, McpClient {
  readonly cancellation = new Cancellation();
  readonly takesInputRequired = true;
  readonly client: McpClient = this;
  readonly identity: object;
  private meta: JsonObject;
  private exchange: Exchange | undefined;
  private questions?: Map<string, Question>;
  private questionCount = 0;
  private outcome?: Answer;
  private parking?: { state: string; timer: NodeJS.Timeout };

  constructor(
    readonly caller: Principal,
    public request: Request,
    exchange: Exchange,
    private readonly parked: Map<string, ModernCall>,
    private readonly maxParked: number,
    /** The window that it comes from, if that is known. Nothing else ties such a client's requests together. */
    window?: object,
  ) {
    this.identity = window ?? this;
    this.exchange = exchange;
    this.meta = objectAt(request.params, '_meta');
  }

  get name(): string | undefined {
    return nameInClientInfo(this.meta[META.clientInfo]);
  }

  get capabilities(): JsonObject {
    return objectAt(this.meta, META.capabilities);
  }

  gatewayUrl(): string | undefined {
    return this.exchange?.gatewayUrl();
  }

  get logLevel(): string | undefined {
    return this.meta[META.logLevel] as string | undefined;
  }

  get hasSetLogLevel(): boolean {
    return this.logLevel !== undefined;
  }

  progress(update: JsonObject): void {
    const { progressToken } = this.meta;
    if (progressToken !== undefined) this.offer('notifications/progress', { ...update, progressToken });
  }

  notify(method: string, params: JsonObject | undefined): void {
    const { logLevel } = this;
    if (method === 'notifications/message' && logLevel && reachesLevel(params?.level, logLevel))
      this.offer(method, params);
  }

  ask(method: string, params: JsonObject | undefined, cancellation: Cancellation): Promise<Reply> {
    if (this.request.method === 'completion/complete' || this.outcome) {
      return Promise.resolve(errorReply(RPC_CODES.serverError, 'The client cannot be asked during this request.'));
    }
    // A parked call keeps its result after it has stopped counting as in flight, so these have the same limit.
    const others = [...this.parked.values()].filter((call) => call !== this && call.caller.user === this.caller.user);
    if (others.length >= this.maxParked) {
      return Promise.resolve(errorReply(RPC_CODES.serverError, 'The user has too many unanswered questions.'));
    }
    const key = `question-${++this.questionCount}`;
    const questions = this.questions ?? new Map<string, Question>();
    this.questions = questions;
    return new Promise((resolve) => {
      const settle = (reply: Reply): void => {
        questions.delete(key);
        resolve(reply);
      };
      questions.set(key, { request: { method, params: params && toInputParams(params) }, settle });
      cancellation.onCancel(() => settle(errorReply(RPC_CODES.serverError, 'The request was cancelled.')));
      // Questions that come together are put together.
      setImmediate(() => this.park());
    });
  }

  /** The client closed a request's stream. That cancels the call, unless the call has moved on from there. */
  disconnected(exchange: Exchange): void {
    if (exchange === this.exchange) this.cancellation.cancel();
  }

  finish(answer: Answer): void {
    this.outcome = answer;
    this.deliver(answer);
  }

  resume(request: Request, exchange: Exchange): void {
    this.unpark();
    this.request = request;
    this.meta = objectAt(request.params, '_meta');
    this.exchange = exchange;
    const responses = objectAt(request.params, 'inputResponses');
    for (const [key, question] of this.questions ?? []) {
      if (key in responses) question.settle({ result: objectAt(responses, key) });
    }
    if (this.outcome) this.deliver(this.outcome);
    else this.park();
  }

  abort(): void {
    this.unpark();
    this.cancellation.cancel();
  }

  private offer(method: string, params: JsonObject | undefined): void {
    this.exchange?.offer(stringifyJson(toNotification(method, params)));
  }

  private deliver(plain: Answer): void {
    const { exchange, request } = this;
    this.exchange = undefined;
    const answer = modernise(request.method, plain);
    exchange?.finish(encode(request.id, answer), answer.status, answer.headers);
  }

  private park(): void {
    if (!this.exchange || !this.questions?.size) return;
    const state = PARKED_PREFIX + randomUUID();
    this.parking = { state, timer: setTimeout(() => this.abort(), ANSWER_WAIT_MS).unref() };
    this.parked.set(state, this);
    const inputRequests = Object.fromEntries([...this.questions].map(([key, { request }]) => [key, request]));
    this.deliver({ result: { resultType: 'input_required', inputRequests, requestState: state } });
  }

  private unpark(): void {
    if (!this.parking) return;
    clearTimeout(this.parking.timer);
    this.parked.delete(this.parking.state);
    this.parking = undefined;
  }
}
