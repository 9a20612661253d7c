import type { JsonObject } from '../../../core/json.js';
import { GatewayError, messageOf } from '../../kernel/errors.js';
import type { Reply } from '../../protocol/messages.js';
import { LIST_KINDS, type ListKind } from '../../protocol/revisions.js';
import type { Runtime } from '../../runtime.js';
import type { Baseline } from '../baseline.js';
import { Cancellation } from '../cancellation.js';
import type { McpClient, ResourceListener } from '../source.js';
import { Backoff } from './backoff.js';
import { waitWhileConnecting } from './connecting.js';
import type { Connector } from './connector.js';
import { ListRefresher } from './list-refresher.js';
import { type ListingPart, readListing } from './listing.js';
import { ResourceWatchers } from './resource-watchers.js';
import { Session, type SessionRequestOptions } from './session.js';
import { SessionExpired } from './transports/transport.js';

/** Some servers add tools just after they have started, and a first call often follows a first list. */
const LISTED_ONLY_MS = 3000;
/** Each try costs a process, so after these it takes a list or a call to try again. */
const ON_DEMAND_RETRIES = 3;

export interface LinkHooks {
  /** The one user that it serves, if there is only one. */
  readonly owner: string | undefined;
  /** The main link lists at every connection and always reconnects. A user's does so only when it must. */
  readonly isMain: boolean;
  /** Its session is opened for the first request, and ended soon if it was opened only to read the lists. */
  readonly isOnDemand?: boolean;
  /** Is settled before any tools are `listed`. */
  readonly baseline?: Baseline;
  findRootsClient(): McpClient | undefined;
  listed(kind: ListKind, part: ListingPart): void;
  failed(error: GatewayError): void;
  /** Whether only a sign-in can mend a failure, so that trying again is of no use. */
  waitsForUser?(error: GatewayError): boolean;
}

/** A lasting tie to a server: it opens sessions as needed, renews them, and keeps their lists fresh. */
export class Link {
  usedAt = Date.now();
  current?: Session;
  private opening?: Promise<Session>;
  private attempt = new Cancellation();
  private isClosed = false;
  private hasOpened = false;
  private readonly leaving = new Set<Session>();
  private readonly lists = new ListRefresher((kind) => this.list(kind));
  private readonly watchers = new ResourceWatchers();
  private readonly backoff: Backoff;
  hasListed = false;
  /** Resolves when the current session's tools have been read, or could not be. */
  private toolsRead: Promise<void> = Promise.resolve();
  private noteToolsRead?: () => void;
  /** Whether a caller has wanted the current session. */
  private isWanted = false;
  private restTimer?: NodeJS.Timeout;

  constructor(
    private readonly runtime: Runtime,
    private readonly connector: Connector,
    private readonly hooks: LinkHooks,
  ) {
    this.backoff = new Backoff(() => void this.refresh(), hooks.isOnDemand ? ON_DEMAND_RETRIES : Infinity);
  }

  get isInUse(): boolean {
    return this.opening !== undefined || this.current?.isBusy === true || !this.watchers.isEmpty;
  }

  private session(): Promise<Session> {
    if (this.current) return Promise.resolve(this.current);
    this.opening ??= this.open().finally(() => {
      this.opening = undefined;
    });
    return this.opening;
  }

  /** Tries a server that is down once more, unless a try is planned or has just been made. */
  retry(): void {
    if (!this.current && !this.backoff.isWaiting && !this.isClosed) this.lists.refreshIfOld('tools');
  }

  /** Opens the session for a caller, who may give up before it is open. */
  waitForSession(cancellation: Cancellation, timeoutMs: number): Promise<unknown> {
    return waitWhileConnecting(this.session(), cancellation, timeoutMs);
  }

  /** Opens the session, and resolves when its tools have been read. */
  async openAndList(): Promise<Session> {
    const session = await this.session();
    await this.toolsRead;
    return session;
  }

  /** Keeps the session for a caller who is about to use it. */
  noteWanted(): void {
    this.usedAt = Date.now();
    this.isWanted = true;
  }

  /** Ends the session and any retries, and keeps the lists. The next request opens another session. */
  rest(): void {
    this.backoff.reset();
    if (this.current) this.drop(this.current);
  }

  restIfUnusedSince(time: number): void {
    if (this.isInUse) this.usedAt = Date.now();
    else if (this.usedAt < time) this.rest();
  }

  async request(method: string, params: JsonObject, options: SessionRequestOptions): Promise<Reply> {
    this.noteWanted();
    const session = this.current ?? (await this.session());
    try {
      return await session.request(method, params, options).catch(async (error: unknown) => {
        // Only this failure proves that the request did not run. After any other, it is never sent again.
        return (await this.renew(session, error)).request(method, params, options);
      });
    } catch (error) {
      if ((error as GatewayError).code !== 'cancelled') this.check();
      throw error;
    }
  }

  /** Whether the server is down, or only one call went wrong, shows in a list. */
  check(): void {
    if (this.current && !this.backoff.isWaiting) this.lists.refreshIfIdle('tools');
  }

  /** Resolves when the lists have been read or could not be. Never rejects. */
  refresh(kinds: readonly ListKind[] = LIST_KINDS): Promise<void> {
    return this.isClosed ? Promise.resolve() : this.lists.refresh(kinds);
  }

  /** Reads again those lists that failed, or whose changes the server does not announce, if that has not been done lately. */
  revalidate(): void {
    const session = this.current;
    if (!session || this.backoff.isWaiting) return;
    for (const kind of LIST_KINDS) {
      const mayBeStale = !session.announcesChanges(kind) || this.lists.hasFailed(kind);
      if (mayBeStale && (kind === 'tools' || session.offers(kind))) this.lists.refreshIfOld(kind);
    }
  }

  watchResource(uri: string, listener: ResourceListener): { reply: Promise<Reply>; stop(): void } {
    const { connectTimeoutMs } = this.runtime.config.limits;
    this.watchers.add(uri, listener);
    const subscribe = (session: Session): Promise<Reply> => session.watchResource(uri, true, connectTimeoutMs);
    return {
      reply: this.session().then((session) =>
        subscribe(session).catch((error: unknown) => this.renew(session, error).then(subscribe)),
      ),
      stop: () => {
        this.usedAt = Date.now();
        if (this.watchers.remove(uri, listener))
          this.current?.watchResource(uri, false, connectTimeoutMs).catch(() => {});
      },
    };
  }

  /** Starts afresh, without waiting out the backoff. */
  reconnect(): Promise<void> {
    this.rest();
    return this.refresh();
  }

  /** Ends the link. Calls in flight may finish, unless `atOnce`. */
  async close(atOnce: boolean): Promise<void> {
    this.isClosed = true;
    this.attempt.cancel();
    this.rest();
    await this.opening?.catch(() => {});
    await Promise.all([...this.leaving].map((session) => (atOnce ? session.close() : session.retire())));
  }

  private async open(): Promise<Session> {
    const { owner, findRootsClient, isMain } = this.hooks;
    if (!this.isClosed) this.attempt = new Cancellation();
    try {
      const session = await Session.open(
        this.connector,
        {
          owner,
          findRootsClient,
          listsChanged: (kinds) => void this.refresh(kinds),
          resourceUpdated: (params) => this.watchers.deliver(params),
          lost: (lost, error) => {
            if (lost !== this.current) return;
            this.drop(lost);
            this.fail(error);
          },
        },
        this.attempt,
      );
      if (this.isClosed) await session.close();
      if (session.failure) throw session.failure;
      const isRenewal = this.hasOpened;
      this.hasOpened = true;
      this.current = session;
      if (isMain) {
        this.noteToolsRead?.();
        this.toolsRead = new Promise((resolve) => {
          this.noteToolsRead = resolve;
        });
      }
      if (isMain || this.hasListed) void this.refresh();
      if (this.hooks.isOnDemand) this.restUnlessWanted(session);
      for (const uri of isRenewal ? this.watchers.uris : []) {
        session.watchResource(uri, true, this.runtime.config.limits.connectTimeoutMs).catch(() => {});
      }
      return session;
    } catch (error) {
      throw this.fail(error);
    }
  }

  private restUnlessWanted(session: Session): void {
    this.restTimer = setTimeout(() => {
      if (this.isWanted || session !== this.current || !this.watchers.isEmpty) return;
      if (this.lists.isReading) this.restUnlessWanted(session);
      else this.drop(session);
    }, LISTED_ONLY_MS).unref();
  }

  private renew(session: Session, error: unknown): Promise<Session> {
    if (!(error instanceof SessionExpired)) throw error;
    this.drop(session);
    return this.session();
  }

  private drop(session: Session): void {
    if (this.current === session) {
      this.current = undefined;
      this.isWanted = false;
      clearTimeout(this.restTimer);
      this.noteToolsRead?.();
    }
    if (this.leaving.has(session)) return;
    this.leaving.add(session);
    const gone = session.retire().finally(() => this.leaving.delete(session));
    this.runtime.inBackground('Closing a session with a server', gone);
  }

  /** Resolves to whether it worked. */
  private async list(kind: ListKind): Promise<boolean> {
    const {
      connectTimeoutMs: timeoutMs,
      toolsPerServer: maxEntries,
      resultBytes: maxBytes,
    } = this.runtime.config.limits;
    const read = (session: Session): Promise<ListingPart> => {
      this.lists.noteStarted(kind);
      const request = (method: string, params: JsonObject): Promise<Reply> =>
        session.request(method, params, { timeoutMs });
      return readListing({ request, greeting: session.greeting, maxEntries, maxBytes }, kind);
    };
    let session = await this.session().catch(() => undefined);
    if (!session) return false;
    try {
      const part = await read(session).catch(async (error: unknown) => {
        session = await this.renew(session as Session, error);
        return read(session);
      });
      if (kind === 'tools' && !this.isClosed) await this.hooks.baseline?.settle(part.entries);
      if (this.isClosed) return false;
      this.hasListed = true;
      if (kind === 'tools') this.backoff.noteWell();
      this.hooks.listed(kind, part);
      return true;
    } catch (error) {
      // A session that was replaced meanwhile says nothing of the server; its successor lists again.
      if (session !== this.current) return true;
      if (kind !== 'tools') return false;
      // A session holds a user's state, so it is kept through a network fault, and while it may be working on a call.
      const { code } = this.fail(error);
      const isWorthKeeping = !session.isStateless && (code === 'upstream_unreachable' || code === 'upstream_error');
      if (!isWorthKeeping && (!session.isBusy || session.hasGoneSilent)) this.drop(session);
      return false;
    } finally {
      if (kind === 'tools' && session === this.current) this.noteToolsRead?.();
    }
  }

  private fail(cause: unknown): GatewayError {
    const error = cause instanceof GatewayError ? cause : new GatewayError('upstream_failed', messageOf(cause));
    if (this.isClosed) return error;
    this.hooks.failed(error);
    if (this.hooks.waitsForUser?.(error)) this.backoff.reset();
    else if (this.hooks.isMain || !this.watchers.isEmpty) this.backoff.noteFailure();
    return error;
  }
}
