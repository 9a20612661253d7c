import { serverGroupId } from '../../../core/groups.js';
import type { JsonObject } from '../../../core/json.js';
import { serverToolName } from '../../../core/names.js';
import type { Caller } from '../../../core/scopes.js';
import type { Group, GroupStatus } from '../../../core/wire.js';
import { LOCAL_USER } from '../../auth/principal.js';
import type { ServerConfig } from '../../config/types.js';
import { GatewayError } from '../../errors.js';
import { objectAt, type Reply } from '../../protocol/messages.js';
import { LIST_KINDS, type ListKind } from '../../protocol/revisions.js';
import type { Runtime } from '../../runtime.js';
import { settlesWithin } from '../../timing.js';
import { type AccountServer, toAccountServer } from '../accounts/account-server.js';
import { asksForAccount } from '../accounts/challenge.js';
import { Slot } from '../accounts/records.js';
import { ServerAccounts } from '../accounts/server-accounts.js';
import { Baseline, serverSourceKey } from '../baseline.js';
import type { OfferedTool } from '../offered-tool.js';
import { RANKS } from '../ranks.js';
import {
  type CallContext,
  type Calling,
  EMPTY_OFFERING,
  type McpClient,
  type Offering,
  type ResourceListener,
  type Source,
  type SourceEvents,
} from '../source.js';
import { Connector } from './connector.js';
import { Link, type LinkHooks } from './link.js';
import type { Listing, ListingPart } from './listing.js';
import { offer } from './offering.js';
import type { Owner } from './owner.js';
import { createRedactor } from './redaction.js';
import { StoredListing, wasWaitedFor } from './stored-listing.js';
import type { HttpClient } from './transports/http-client.js';

export interface ServerSurroundings {
  readonly runtime: Runtime;
  readonly events: SourceEvents;
  readonly client: HttpClient;
  findRootsClient(user: string): McpClient | undefined;
}

/** One user's own session with a server, and those of its lists that differ from everyone's. */
interface Seat {
  readonly link: Link;
  readonly own: Map<ListKind, { digest: string; fields: Partial<Offering> }>;
}

/** One MCP server: its status, what it offers, and the sessions that users have with it. */
export class ServerSource implements Source {
  readonly id: string;
  readonly kind = 'mcp';
  readonly rank: number;
  readonly startsOff: boolean;
  /** Set if users can have accounts of their own with it. */
  readonly accountServer: AccountServer | undefined;
  /** Set once any of them has, or has to. */
  accounts?: ServerAccounts;
  private firstListing?: Promise<unknown>;
  private status: GroupStatus = 'connecting';
  private error?: string;
  private listing: Listing = {};
  private shared = EMPTY_OFFERING;
  private readonly main: Link;
  private readonly seats = new Map<string, Seat>();
  /** Links whose seat has gone, until they have closed. */
  private readonly unseated = new Set<Link>();
  private readonly connector: Connector;
  private readonly redact: (text: string) => string;
  /** The only user who can reach it, if there is only one. */
  private readonly soleUser: string | undefined;
  private readonly stored: StoredListing;
  private readonly baseline: Baseline;
  private isClosed = false;

  constructor(
    readonly name: string,
    readonly config: ServerConfig,
    readonly owner: Owner,
    private readonly surroundings: ServerSurroundings,
  ) {
    const { runtime, client } = surroundings;
    this.id = serverGroupId(name);
    this.rank = RANKS[owner.kind];
    this.startsOff = config.default !== undefined && config.default !== 'on';
    this.connector = new Connector(runtime, config, client);
    this.stored = new StoredListing(runtime, this.storeKey, config);
    this.baseline = new Baseline(runtime, serverSourceKey(owner.key, name, config), owner.user, config.onToolChange);
    this.redact = createRedactor(config);
    this.soleUser = runtime.config.local ? LOCAL_USER : owner.user;
    this.accountServer = toAccountServer(surroundings, owner, name, config);
    if (this.accountServer?.needsSignIn || this.accountServer?.namesUser) this.openAccounts();
    this.main = this.createLink(this.soleUser, {
      isMain: true,
      baseline: this.baseline,
      listed: (kind, part) => this.takeShared(kind, part),
      failed: (error) => this.takeFailure(error),
      waitsForUser: (error) => this.wantsSignIn(error),
    });
  }

  get storeKey(): string {
    return JSON.stringify([this.owner.key, this.name]);
  }

  /** Loads what the server offered last time, and connects in the background. */
  async start(): Promise<void> {
    const { config } = this.surroundings.runtime;
    if (this.config.disabled) return;
    if (this.config.problem) return this.setStatus('error', this.config.problem);
    await this.findAccounts();
    if (this.accountServer?.namesUser) return this.setStatus('ready');
    const stored = await this.stored.read();
    if (stored?.tools) await this.baseline.settle(stored.tools.entries);
    this.listing = stored ?? {};
    for (const kind of LIST_KINDS) {
      const part = this.listing[kind];
      if (part) this.shared = { ...this.shared, ...offer(this.id, this.config, kind, part, this.baseline) };
    }
    const listed = this.main.refresh();
    if (wasWaitedFor(stored)) return;
    this.firstListing = settlesWithin(listed, config.limits.firstListWaitMs).then(() => {
      this.firstListing = undefined;
      if (!this.isClosed) this.stored.writeSoon(this.listing);
    });
  }

  /** Reads whether it has come to have accounts, as it may have on another replica. */
  async findAccounts(): Promise<void> {
    const server = this.accountServer;
    const record = server?.kind && (await new Slot(server.runtime, server.place, 'server').read());
    if (record) this.openAccounts().challenge ??= record.value.challenge;
  }

  firstListingFor(caller: Caller): Promise<unknown> | undefined {
    if (this.accounts?.accountOf(caller.user, caller.org) || !this.firstListing)
      return this.accounts?.firstListingFor(caller);
    return this.firstListing.then(() => this.accounts?.firstListingFor(caller));
  }

  describe(caller?: Caller): Group {
    const warnings = LIST_KINDS.flatMap((kind) => this.listing[kind]?.warnings ?? []).map(this.redact);
    const { id, status, error } = this;
    const title = this.config.title ?? this.name;
    const shared: Group = {
      id,
      source: 'mcp',
      title,
      status,
      error,
      warnings: warnings.length > 0 ? warnings : undefined,
    };
    return caller && this.accounts ? this.accounts.describe(caller, shared) : shared;
  }

  offering(user?: string, org?: string): Offering {
    const account = user === undefined ? undefined : this.accounts?.accountOf(user, org);
    if (account) return account.offering;
    const own = user === undefined ? undefined : this.seats.get(user)?.own;
    return own?.size
      ? Object.assign({ ...this.shared }, ...[...own.values()].map(({ fields }) => fields))
      : this.shared;
  }

  wantedName(originalName: string): string {
    return this.config.prefix === false ? originalName : serverToolName(this.name, originalName);
  }

  async request(method: string, params: JsonObject, context: CallContext, tool?: OfferedTool): Promise<Reply> {
    const timeoutMs = this.config.timeoutMs ?? this.surroundings.runtime.config.limits.callTimeoutMs;
    const account = this.accounts && (await this.accounts.enter(context));
    try {
      const link = account?.link ?? this.linkOf(context.caller.user);
      if (!link.current) await this.waitForSession(link, context, timeoutMs);
      // Until a first session shows whether the server keeps any, it is not known which link is the user's.
      const own = link === this.main ? this.linkOf(context.caller.user) : link;
      if (!own.current && own !== link) await this.waitForSession(own, context, timeoutMs);
      const needsTask = objectAt(tool?.definition, 'execution').taskSupport === 'required' && !params.task;
      const reply = await own.request(method, params, {
        context,
        timeoutMs,
        headerParams: tool?.headerParams,
        needsTask,
      });
      this.accounts?.noteAnswered(context.caller);
      return reply;
    } catch (error) {
      if (asksForAccount(this.accountServer, error)) this.openAccounts();
      throw (await this.accounts?.explain(error, context, account)) ?? this.explain(error, account);
    }
  }

  explainMissing(name: string, calling: Calling): GatewayError | undefined {
    const { user, org } = calling.caller;
    if (this.config.prefix === false || !name.startsWith(this.wantedName(''))) return undefined;
    return this.accounts?.accountOf(user, org)?.offering.tools.length ? undefined : this.accounts?.refusalFor(calling);
  }

  watchResource(
    { user, org }: Caller,
    uri: string,
    listener: ResourceListener,
  ): { reply: Promise<Reply>; stop(): void } {
    const account = this.accounts?.accountOf(user, org);
    const { reply, stop } = (account?.link ?? this.linkOf(user, true)).watchResource(uri, listener);
    return { stop, reply: reply.catch((error: unknown) => Promise.reject(this.explain(error, account))) };
  }

  rootsChanged(user: string): void {
    for (const account of this.accounts?.accountsOf(user) ?? []) account.rootsChanged();
    (user === this.soleUser ? this.main : this.seats.get(user)?.link)?.current?.rootsChanged();
  }

  revalidate({ user, org }: Caller): void {
    if (this.accounts?.claimSecondLook()) void this.main.refresh();
    (this.accounts?.accountOf(user, org) ?? this.main).revalidate();
  }

  /** With a user, only what is theirs alone is started afresh, unless the server is down anyway. */
  reconnect(user?: string): Promise<void> {
    if (this.config.disabled || this.config.problem) return Promise.resolve();
    for (const account of this.accounts?.accountsOf(user) ?? []) void account.reconnect();
    for (const seated of user === undefined ? [...this.seats.keys()] : [user]) this.unseat(seated);
    if (this.accountServer?.namesUser) return Promise.resolve();
    const isUp = this.status === 'ready' || this.accounts?.refusesStrangers;
    if (user !== undefined && user !== this.soleUser && isUp) return Promise.resolve();
    this.setStatus('connecting');
    return this.main.reconnect();
  }

  closeSeatsUnusedSince(time: number): void {
    for (const [user, { link }] of this.seats) {
      if (link.isInUse) link.usedAt = Date.now();
      else if (link.usedAt < time) this.unseat(user);
    }
  }

  /** Calls in flight may finish, unless `atOnce`. */
  async close(atOnce: boolean): Promise<void> {
    this.isClosed = true;
    const links = [this.main, ...[...this.seats.values()].map(({ link }) => link), ...this.unseated];
    this.surroundings.runtime.inBackground("Storing a server's lists", this.stored.flush());
    await Promise.all([...links.map((link) => link.close(atOnce)), this.accounts?.close(atOnce)]);
  }

  private openAccounts(): ServerAccounts {
    this.accounts ??= new ServerAccounts(this.accountServer as AccountServer, this, this.surroundings);
    return this.accounts;
  }

  /** A server that is known to need an account has many ways of turning a stranger away. */
  private wantsSignIn(error: GatewayError): boolean {
    return this.accountServer?.needsSignIn || asksForAccount(this.accountServer, error);
  }

  private takeFailure(error: GatewayError): void {
    if (this.wantsSignIn(error)) {
      this.openAccounts().noteRefusal(error);
      this.setStatus('unauthorized');
    } else
      this.setStatus(error.code === 'upstream_unauthorized' ? 'unauthorized' : 'error', this.redact(error.message));
  }

  private explain(error: unknown, { redact }: { redact(text: string): string } = { redact: this.redact }): unknown {
    if (!(error instanceof GatewayError) || error.code === 'cancelled') return error;
    return new GatewayError(error.code, `${this.config.title ?? this.name}: ${redact(error.message)}`);
  }

  private waitForSession(link: Link, { cancellation }: CallContext, timeoutMs: number): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const session = link.session();
      session.then(resolve, reject);
      cancellation.onCancel(() => reject(new GatewayError('cancelled', 'The call was cancelled.')));
      void settlesWithin(session, timeoutMs).then((inTime) => {
        if (!inTime) reject(new GatewayError('upstream_timeout', 'The server is still being connected to.'));
      });
    });
  }

  /** Users share the main link when the operator says so, or when the server keeps no session to be kept apart. */
  private linkOf(user: string, assumeSessions = false): Link {
    const { session } = this.config;
    // A closed link opens nothing, whereas a new seat would start a session that nobody ends.
    if (this.soleUser !== undefined || session === 'shared' || this.isClosed) return this.main;
    const seat = this.seats.get(user);
    if (seat) return seat.link;
    const isStateless = this.main.current?.isStateless ?? !assumeSessions;
    if (session !== 'user' && isStateless) return this.main;
    const own: Seat['own'] = new Map();
    const link = this.createLink(user, {
      isMain: false,
      listed: (kind, part) => this.takeOwn(user, own, kind, part),
      failed: () => this.main.check(),
    });
    this.seats.set(user, { link, own });
    return link;
  }

  private createLink(
    user: string | undefined,
    hooks: Pick<LinkHooks, 'isMain' | 'baseline' | 'listed' | 'failed' | 'waitsForUser'>,
  ): Link {
    const { runtime, findRootsClient } = this.surroundings;
    return new Link(runtime, this.connector, {
      ...hooks,
      owner: user,
      findRootsClient: () => (user === undefined ? undefined : findRootsClient(user)),
    });
  }

  private unseat(user: string): void {
    const seat = this.seats.get(user);
    if (!seat) return;
    this.seats.delete(user);
    this.unseated.add(seat.link);
    const closed = seat.link.close(false).finally(() => this.unseated.delete(seat.link));
    this.surroundings.runtime.inBackground("Closing a user's session with a server", closed);
    if (seat.own.size > 0) this.surroundings.events.listsChanged({ user }, [...seat.own.keys()]);
  }

  private takeShared(kind: ListKind, part: ListingPart): void {
    const before = this.listing[kind];
    if (before?.digest !== part.digest) {
      this.listing = { ...this.listing, [kind]: part };
      this.shared = { ...this.shared, ...offer(this.id, this.config, kind, part, this.baseline) };
      for (const { own } of this.seats.values()) if (own.get(kind)?.digest === part.digest) own.delete(kind);
      this.stored.writeSoon(this.listing);
      for (const warning of part.warnings) {
        this.surroundings.runtime.log('warn', this.redact(warning), { server: this.name });
      }
      this.surroundings.events.listsChanged(this.owner, [kind]);
    }
    if (kind === 'tools') this.setStatus('ready');
  }

  private takeOwn(user: string, own: Seat['own'], kind: ListKind, part: ListingPart): void {
    const sharedDigest = this.listing[kind]?.digest;
    if (part.digest === (own.get(kind)?.digest ?? sharedDigest)) return;
    if (part.digest === sharedDigest) own.delete(kind);
    else own.set(kind, { digest: part.digest, fields: offer(this.id, this.config, kind, part, this.baseline) });
    this.surroundings.events.listsChanged({ user }, [kind]);
  }

  /** `error` is shown as it is, so a server's own words must have been redacted. */
  private setStatus(status: GroupStatus, error?: string): void {
    if (status === this.status && error === this.error) return;
    const { runtime, events } = this.surroundings;
    if (error) runtime.log('warn', 'A server is not available', { server: this.name, error });
    else if (this.error && status === 'ready') runtime.log('info', 'A server is back', { server: this.name });
    this.status = status;
    this.error = error;
    if (this.accounts) this.accounts.refusesStrangers = status === 'unauthorized' && !error;
    events.statusChanged(this.owner, this);
  }
}
