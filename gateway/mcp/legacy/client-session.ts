import type { JsonObject } from '../../../core/json.js';
import type { Principal } from '../../auth/principal.js';
import type { View } from '../../catalog/view.js';
import type { EventStream } from '../../http/event-stream.js';
import type { Bus } from '../../kernel/bus.js';
import { InFlight } from '../../kernel/in-flight.js';
import {
  errorReply,
  idKey,
  type Message,
  objectAt,
  type Request,
  RPC_CODES,
  replyOf,
} from '../../protocol/messages.js';
import { LIST_KINDS, type ListKind, listChangedMethod } from '../../protocol/revisions.js';
import { Cancellation } from '../../sources/cancellation.js';
import type { CallContext, McpClient } from '../../sources/source.js';
import type { SessionState } from '../../store/schema.js';
import { encodeNotification } from '../answers.js';
import { ChangeFeed } from '../change-feed.js';
import type { MessageSink } from '../pending-response.js';
import { LegacyClient } from './legacy-client.js';
import { SessionChannel } from './session-channel.js';

/** The part of a legacy client's session that is in this replica's memory. */
export class ClientSession {
  usedAt = Date.now();
  feed: ChangeFeed;
  readonly channel: SessionChannel;
  /** Lists that changed while the client had no GET stream. It is notified when it opens one. */
  readonly missedChanges = new Set<ListKind>();
  private readonly calls = new InFlight<string, Cancellation>();
  /** These calls get no answer. One that the gateway cancels still does. */
  private readonly cancelledByClient = new WeakSet<Cancellation>();

  constructor(
    readonly id: string,
    public view: View,
    public state: SessionState,
    bus?: Bus,
  ) {
    this.channel = new SessionChannel(id, bus);
    this.feed = this.bindToView();
  }

  get isListening(): boolean {
    return this.channel.stream?.isOpen === true;
  }

  get isBusy(): boolean {
    return this.isListening || this.calls.size > 0;
  }

  /** For when the client's credential names other roles, with which it may see more or less. */
  changeView(view: View): void {
    const oldFeed = this.feed;
    this.view = view;
    // The new feed subscribes before the old one unsubscribes, so that no server is told to stop in between.
    this.feed = this.bindToView();
    oldFeed.close();
    for (const kind of LIST_KINDS) this.notifyListChanged(kind);
  }

  /** The client to ask for roots between calls, if it has roots and is listening. */
  findRootsClient(): McpClient | undefined {
    return this.isListening && this.state.capabilities.roots !== undefined ? new LegacyClient(this) : undefined;
  }

  /** A new GET stream replaces the old one, which may be a connection that died unnoticed. */
  attach(stream: EventStream): void {
    this.channel.stream?.close();
    this.channel.stream = stream;
    stream.onClose(() => {
      this.usedAt = Date.now();
    });
    const missed = [...this.missedChanges];
    this.missedChanges.clear();
    for (const kind of missed) this.notifyListChanged(kind);
  }

  /** The context of a request, whose messages go to `sink` while that is open. `endCall` must follow. */
  beginCall(request: Request, caller: Principal, sink: MessageSink): CallContext {
    const cancellation = new Cancellation();
    this.calls.set(idKey(request.id), cancellation);
    const { progressToken } = objectAt(request.params, '_meta');
    const client = new LegacyClient(this, sink);
    const progress = (update: JsonObject): void => {
      if (progressToken !== undefined) client.notify('notifications/progress', { ...update, progressToken });
    };
    return { caller, cancellation, client, progress, gatewayUrl: () => sink.gatewayUrl?.() };
  }

  /** Returns whether the client still wants the answer. */
  endCall(request: Request, { cancellation }: CallContext): boolean {
    const key = idKey(request.id);
    if (this.calls.get(key) === cancellation) this.calls.delete(key);
    this.usedAt = Date.now();
    return !this.cancelledByClient.has(cancellation);
  }

  /** Handles a response or a cancellation. Returns false when the request that it is about is not on this replica. */
  handleMessage(message: Message): boolean {
    if (message.method === undefined) {
      const settle = this.channel.pending.get(message.id);
      settle?.(replyOf(message));
      return settle !== undefined;
    }
    const cancellation = this.calls.get(idKey(message.params?.requestId));
    if (!cancellation) return false;
    this.cancelledByClient.add(cancellation);
    cancellation.cancel();
    return true;
  }

  close(): void {
    const { stream, pending } = this.channel;
    this.feed.close();
    stream?.close();
    for (const cancellation of this.calls.values()) cancellation.cancel();
    for (const settle of pending.values()) settle(errorReply(RPC_CODES.serverError, 'The client has left.'));
  }

  /** Opens a feed of the view's changes, and tells the client's own servers what it can do and how to reach it. */
  private bindToView(): ChangeFeed {
    const feed = new ChangeFeed(this.view, {
      listChanged: (kind) => this.notifyListChanged(kind),
      resourceUpdated: (params) => this.channel.send(encodeNotification('notifications/resources/updated', params)),
    });
    feed.setSubscriptions(this.state.subscriptions);
    const client = this.view.connectedClient;
    if (client?.isSingle) {
      client.introduce(this.state.clientName, this.state.capabilities);
      client.findRootsClient = () => this.findRootsClient();
    }
    return feed;
  }

  private notifyListChanged(kind: ListKind): void {
    if (!this.channel.send(encodeNotification(listChangedMethod(kind)))) this.missedChanges.add(kind);
  }
}
