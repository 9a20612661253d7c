import { isJsonObject, type JsonObject } from '../../../core/json.js';
import type { GatewayError } from '../../kernel/errors.js';
import { merge } from '../../kernel/merge.js';
import { pause, settlesWithin } from '../../kernel/timing.js';
import { type HeaderParam, mirrorHeaders } from '../../protocol/headers.js';
import {
  errorReply,
  type Notification,
  objectAt,
  type Reply,
  RPC_CODES,
  toNotification,
} from '../../protocol/messages.js';
import { LIST_KINDS, type ListKind, listChangedMethod, META } from '../../protocol/revisions.js';
import { Cancellation } from '../cancellation.js';
import type { McpClient, ResourceListener } from '../source.js';
import type { Channel, RequestOptions } from './channel.js';
import type { Connector } from './connector.js';
import { type Greeting, modernEnvelope, RELAYED_CAPABILITIES } from './handshake.js';
import { runAsTask } from './run-as-task.js';
import { keepListening } from './standing-stream.js';

const ROOTS_ANSWER_MS = 5000;
const ROOTS_APPLY_MS = 50;
const PING_MS = 1000;

export interface SessionHooks {
  readonly owner: string | undefined;
  findRootsClient(): McpClient | undefined;
  /** These lists changed, or may have. */
  listsChanged(kinds: readonly ListKind[]): void;
  resourceUpdated: ResourceListener;
  /** The connection ended by itself. */
  lost(session: Session, error: GatewayError): void;
}

export interface SessionRequestOptions extends RequestOptions {
  readonly headerParams?: readonly HeaderParam[];
  /** The tool only runs as a task, and the caller did not ask for one. */
  readonly needsTask?: boolean;
}

/** Takes off what belongs to the hop from the server, so that results of both kinds look alike. */
function unwrap(reply: Reply): Reply {
  if (!reply.result) return reply;
  const { resultType, _meta, ...result } = reply.result;
  if (resultType !== undefined && resultType !== 'complete') result.resultType = resultType;
  if (isJsonObject(_meta)) {
    const { [META.serverInfo]: serverInfo, ...rest } = _meta;
    if (serverInfo === undefined || Object.keys(rest).length > 0) result._meta = rest;
  }
  return { result };
}

/** One greeted connection to a server. It hides which kind of MCP the server speaks. */
export class Session {
  private listening = new Cancellation();
  private onAcknowledged?: () => void;
  private logLevelSet?: Promise<unknown>;
  private readonly watched = new Set<string>();
  /** Whether the server can tell of changes between requests. */
  private hearsChanges = false;

  private constructor(
    private readonly channel: Channel,
    readonly greeting: Greeting,
    private readonly hooks: SessionHooks,
  ) {}

  static async open(connector: Connector, hooks: SessionHooks, cancellation: Cancellation): Promise<Session> {
    let session: Session | undefined;
    const { channel, greeting } = await connector.connect(
      {
        owner: hooks.owner,
        findRootsClient: hooks.findRootsClient,
        handle: (notification) => session?.handle(notification) ?? true,
        closed: (error) => {
          session?.listening.cancel();
          if (session) hooks.lost(session, error);
        },
      },
      cancellation,
    );
    session = new Session(channel, greeting, hooks);
    await session.listen();
    return session;
  }

  get isStateless(): boolean {
    return this.channel.transport.isStateless;
  }

  get isBusy(): boolean {
    return this.channel.isBusy;
  }

  get hasGoneSilent(): boolean {
    return this.channel.hasGoneSilent;
  }

  /** Why it is closed, if it is. */
  get failure(): GatewayError | undefined {
    return this.channel.failure;
  }

  get pid(): number | undefined {
    return this.channel.transport.pid;
  }

  /**
   * Resolves when a server that asked for roots has had time to apply them, to false if it was given none. Directly it
   * has that time before the first call; here the first call is what starts it, and no message says that it is done.
   */
  async takeInRoots(): Promise<boolean> {
    const { rootsGiven } = this.channel;
    if (!rootsGiven || !(await settlesWithin(rootsGiven, ROOTS_ANSWER_MS))) return true;
    if (!(await rootsGiven)) return false;
    const ping = (): Promise<unknown> => this.channel.request('ping', {}, { timeoutMs: PING_MS }).catch(() => {});
    await ping();
    await pause(ROOTS_APPLY_MS);
    await ping();
    return true;
  }

  offers(capability: string): boolean {
    return this.greeting.capabilities[capability] !== undefined;
  }

  announcesChanges(kind: ListKind): boolean {
    return this.hearsChanges && objectAt(this.greeting.capabilities, kind).listChanged === true;
  }

  request(method: string, params: JsonObject, options: SessionRequestOptions): Promise<Reply> {
    const client = options.context?.client;
    if (this.greeting.isModern) {
      const envelope = modernEnvelope(options.context ? (client?.capabilities ?? {}) : RELAYED_CAPABILITIES);
      envelope[META.logLevel] = client?.logLevel;
      const sent = merge(params, { _meta: merge(objectAt(params, '_meta'), envelope) });
      const headers = this.channel.cancelsByClosing ? mirrorHeaders(method, sent, options.headerParams) : undefined;
      return this.channel.request(method, sent, merge(options, { headers })).then(unwrap);
    }
    if (options.needsTask) return runAsTask(this.channel, params, options);
    if (!client?.hasSetLogLevel || !this.offers('logging')) return this.channel.request(method, params, options);
    // Every log message is asked for, once: each client's own level is applied on the way back.
    const { timeoutMs } = options;
    this.logLevelSet ??= this.channel.request('logging/setLevel', { level: 'debug' }, { timeoutMs }).catch(() => {});
    return this.logLevelSet.then(() => this.channel.request(method, params, options));
  }

  rootsChanged(): void {
    if (!this.greeting.isModern) void this.channel.post(toNotification('notifications/roots/list_changed'));
  }

  async watchResource(uri: string, isWanted: boolean, timeoutMs: number): Promise<Reply> {
    if (!this.greeting.isModern) {
      return this.channel.request(isWanted ? 'resources/subscribe' : 'resources/unsubscribe', { uri }, { timeoutMs });
    }
    if (objectAt(this.greeting.capabilities, 'resources').subscribe !== true) {
      return errorReply(RPC_CODES.methodNotFound, "This resource's server does not offer subscriptions.");
    }
    if (this.watched.has(uri) === isWanted) return { result: {} };
    if (isWanted) this.watched.add(uri);
    else this.watched.delete(uri);
    // A stream's filter is fixed. The old stream goes only when the new one is open, so that nothing is missed.
    const previous = this.listening;
    this.listening = new Cancellation();
    await this.listen();
    previous.cancel();
    return { result: {} };
  }

  /** Closes once its calls are done. */
  retire(): Promise<void> {
    this.listening.cancel();
    return this.channel.retire();
  }

  close(): Promise<void> {
    const closing = this.channel.close();
    this.listening.cancel();
    return closing;
  }

  private async listen(): Promise<void> {
    const { transport } = this.channel;
    const cancellation = this.listening;
    const open = this.greeting.isModern ? this.subscribe.bind(this) : transport.listen?.bind(transport);
    this.hearsChanges = !open;
    if (!open || this.failure) return;
    await keepListening({
      cancellation,
      onInterrupted: () => this.hooks.listsChanged(LIST_KINDS),
      open: async (onOpen, attempt) => {
        const mayRetry = await open(() => {
          this.hearsChanges = true;
          onOpen();
        }, attempt);
        if (!cancellation.isCancelled) this.hearsChanges = false;
        return mayRetry && !this.failure;
      },
    });
  }

  private subscribe(onOpen: () => void, cancellation: Cancellation): Promise<boolean> {
    this.onAcknowledged = onOpen;
    const notifications = {
      toolsListChanged: true,
      promptsListChanged: true,
      resourcesListChanged: true,
      ...(this.watched.size > 0 && { resourceSubscriptions: [...this.watched] }),
    };
    return this.request('subscriptions/listen', { notifications }, { cancellation }).then(
      ({ error }) => error?.code !== RPC_CODES.methodNotFound,
      () => true,
    );
  }

  private handle({ method, params }: Notification): boolean {
    const kind = LIST_KINDS.find((candidate) => method === listChangedMethod(candidate));
    if (kind) this.hooks.listsChanged([kind]);
    else if (method === 'notifications/subscriptions/acknowledged') this.onAcknowledged?.();
    // Nothing here says whose task it is. These are optional, and clients poll.
    else if (method === 'notifications/tasks/status') return true;
    else if (method !== 'notifications/resources/updated') return false;
    else if (typeof params?.uri === 'string') this.hooks.resourceUpdated({ ...params, uri: params.uri });
    return true;
  }
}
