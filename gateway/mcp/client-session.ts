import { randomUUID } from 'node:crypto';
import type { JsonObject } from '../../core/json.js';
import type { Principal } from '../auth/principal.js';
import type { View } from '../catalog/view.js';
import type { EventStream } from '../http/event-stream.js';
import type { Bus } from '../kernel/bus.js';
import { InFlight } from '../kernel/in-flight.js';
import { stringifyJson } from '../protocol/json.js';
import {
  errorReply,
  idKey,
  type Message,
  objectAt,
  type Reply,
  type Request,
  RPC_CODES,
  replyOf,
  toNotification,
} from '../protocol/messages.js';
import { LIST_KINDS, type ListKind, listChangedMethod, reachesLevel } from '../protocol/revisions.js';
import { Cancellation } from '../sources/cancellation.js';
import type { CallContext, McpClient } from '../sources/source.js';
import type { SessionState } from '../store/store.js';
import { ChangeFeed } from './change-feed.js';
import type { Outlet } from './exchange.js';
import { SEND_TO_SESSION } from './topics.js';

/** How long a person may take over a server's question. */
export const ANSWER_WAIT_MS = 10 * 60_000;
/** How many skippable messages may be on their way to a stream on another replica. */
const MAX_RELAYING = 100;

/** A legacy client's session, as far as this replica holds it. As an outlet, it is the client's standing stream. */
export class ClientSession implements Outlet {
  usedAt = Date.now();
  feed: ChangeFeed;
  /** Lists that changed while the client had no stream to be told on. */
  readonly missed = new Set<ListKind>();
  private stream?: EventStream;
  private relaying = 0;
  private readonly calls = new InFlight<string, Cancellation>();
  /** The calls that the client itself cancelled. One that the gateway cancels is still answered. */
  private readonly withdrawn = new WeakSet<Cancellation>();
  private readonly questions = new Map<unknown, (reply: Reply) => void>();

  constructor(
    readonly id: string,
    public view: View,
    public state: SessionState,
    /** Absent for a session that no other replica knows. */
    private readonly bus?: Bus,
  ) {
    this.feed = this.openFeed();
    this.introduce();
  }

  get isListening(): boolean {
    return this.stream?.isOpen === true;
  }

  get isBusy(): boolean {
    return this.isListening || this.calls.size > 0;
  }

  /** The client's credential has come to name other roles, with which it may see more or less. */
  changeView(view: View): void {
    const { feed } = this;
    this.view = view;
    // The old feed goes after the new one has come, so that no server is told to stop in between.
    this.feed = this.openFeed();
    feed.close();
    this.introduce();
    for (const kind of LIST_KINDS) this.tellOf(kind);
  }

  /** The way to ask it for its roots between calls, if it has any and is listening. */
  findRootsClient(): McpClient | undefined {
    return this.isListening && this.state.capabilities.roots !== undefined ? new SessionClient(this) : undefined;
  }

  /** A new stream takes the place of the old, which may be a connection that died unnoticed. */
  attach(stream: EventStream): void {
    this.stream?.close();
    this.stream = stream;
    stream.onClose(() => {
      this.usedAt = Date.now();
    });
    const missed = [...this.missed];
    this.missed.clear();
    for (const kind of missed) this.tellOf(kind);
  }

  detach(): void {
    this.stream?.close();
  }

  /** Sends on the standing stream that another replica holds. Resolves to whether one does. */
  async relay(text: string, isSkippable: boolean): Promise<boolean> {
    if (!this.bus || (isSkippable && this.relaying >= MAX_RELAYING)) return false;
    this.relaying++;
    const isSent = await this.bus.ask(SEND_TO_SESSION, { id: this.id, text, isSkippable }).catch(() => false);
    this.relaying--;
    return isSent === true;
  }

  send(text: string): boolean {
    this.stream?.send('message', text);
    return this.isListening;
  }

  offer(text: string): boolean {
    this.stream?.offer('message', text);
    return this.isListening;
  }

  /** The context of a request, whose messages go to `outlet` while that lasts. `endCall` must follow. */
  beginCall(request: Request, caller: Principal, outlet: Outlet): CallContext {
    const cancellation = new Cancellation();
    this.calls.set(idKey(request.id), cancellation);
    const { progressToken } = objectAt(request.params, '_meta');
    const client = new SessionClient(this, outlet);
    const progress = (update: JsonObject): void => {
      if (progressToken !== undefined) client.notify('notifications/progress', { ...update, progressToken });
    };
    return { caller, cancellation, client, progress, gatewayUrl: () => outlet.gatewayUrl?.() };
  }

  /** Returns whether the client still wants the answer. */
  endCall(request: Request, { cancellation }: CallContext): boolean {
    const key = idKey(request.id);
    if (this.calls.get(key) === cancellation) this.calls.delete(key);
    this.usedAt = Date.now();
    return !this.withdrawn.has(cancellation);
  }

  /** Takes a response or a cancellation. False when what it is about is not on this replica. */
  accept(message: Message): boolean {
    if (message.method === undefined) {
      const settle = this.questions.get(message.id);
      settle?.(replyOf(message));
      return settle !== undefined;
    }
    const cancellation = this.calls.get(idKey(message.params?.requestId));
    if (!cancellation) return false;
    this.withdrawn.add(cancellation);
    cancellation.cancel();
    return true;
  }

  ask(outlet: Outlet, method: string, params: JsonObject | undefined, cancellation: Cancellation): Promise<Reply> {
    // Unique across replicas, since any of them may get the response.
    const id = randomUUID();
    const send = async (message: object): Promise<boolean> => {
      const text = stringifyJson(message);
      return outlet.send(text) || this.send(text) || this.relay(text, false);
    };
    return new Promise((resolve) => {
      const settle = (reply: Reply): void => {
        clearTimeout(timer);
        this.questions.delete(id);
        resolve(reply);
      };
      const withdraw = (reason: string): void => {
        if (!this.questions.has(id)) return;
        void send(toNotification('notifications/cancelled', { requestId: id, reason }));
        settle(errorReply(RPC_CODES.serverError, reason));
      };
      const timer = setTimeout(withdraw, ANSWER_WAIT_MS, 'The client did not answer in time.').unref();
      this.questions.set(id, settle);
      void send({ jsonrpc: '2.0', id, method, params }).then((isSent) => {
        if (!isSent) settle(errorReply(RPC_CODES.serverError, 'The client is not listening.'));
      });
      cancellation.onCancel(() => withdraw('The request was cancelled.'));
    });
  }

  close(): void {
    this.feed.close();
    this.stream?.close();
    for (const cancellation of this.calls.values()) cancellation.cancel();
    for (const settle of this.questions.values()) settle(errorReply(RPC_CODES.serverError, 'The client has left.'));
  }

  /** Tells the client's own servers what it can do, and how to reach it. */
  private introduce(): void {
    const client = this.view.connectedClient;
    if (!client?.isSingle) return;
    client.introduce(this.state.clientName, this.state.capabilities);
    client.findRootsClient = () => this.findRootsClient();
  }

  private openFeed(): ChangeFeed {
    const feed = new ChangeFeed(this.view, {
      listChanged: (kind) => this.tellOf(kind),
      resourceUpdated: (params) => this.send(stringifyJson(toNotification('notifications/resources/updated', params))),
    });
    feed.restore(this.state.subscriptions);
    return feed;
  }

  private tellOf(kind: ListKind): void {
    if (!this.send(stringifyJson(toNotification(listChangedMethod(kind))))) this.missed.add(kind);
  }
}

/** A session's client, reached through one request's outlet and, after that, through its standing stream. */
export class SessionClient implements McpClient {
  readonly takesInputRequired = false;

  constructor(
    readonly identity: ClientSession,
    private readonly outlet: Outlet = identity,
  ) {}

  get name(): string | undefined {
    return this.identity.state.clientName;
  }

  get capabilities(): JsonObject {
    return this.identity.state.capabilities;
  }

  get logLevel(): string {
    return this.identity.state.logLevel ?? 'debug';
  }

  get hasSetLogLevel(): boolean {
    return this.identity.state.logLevel !== undefined;
  }

  notify(method: string, params: JsonObject | undefined): void {
    if (method === 'notifications/message' && !reachesLevel(params?.level, this.logLevel)) return;
    const text = stringifyJson(toNotification(method, params));
    if (!this.outlet.offer(text) && !this.identity.offer(text)) void this.identity.relay(text, true);
  }

  ask(method: string, params: JsonObject | undefined, cancellation: Cancellation): Promise<Reply> {
    return this.identity.ask(this.outlet, method, params, cancellation);
  }
}
