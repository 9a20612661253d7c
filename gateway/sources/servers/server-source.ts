import { serverGroupId } from '../../../core/groups.js';
import type { JsonObject } from '../../../core/json.js';
import { serverToolName } from '../../../core/names.js';
import type { Caller } from '../../../core/scopes.js';
import type { Group, GroupStatus, ServerProcess } from '../../../core/wire.js';
import { LOCAL_USER } from '../../auth/principal.js';
import type { ServerConfig } from '../../config/types.js';
import { GatewayError } from '../../kernel/errors.js';
import { objectAt, type Reply } from '../../protocol/messages.js';
import type { ListKind } from '../../protocol/revisions.js';
import type { Runtime } from '../../runtime.js';
import { Baseline, serverSourceKey } from '../baseline.js';
import type { ConnectedClient } from '../connected-client.js';
import type { OfferedTool } from '../offered-tool.js';
import type { Owner } from '../owner.js';
import { RANKS } from '../ranks.js';
import type {
  Audience,
  CallContext,
  Calling,
  McpClient,
  Offering,
  ResourceListener,
  Source,
  SourceEvents,
} from '../source.js';
import { type AccountServer, toAccountServer } from './accounts/account-server.js';
import { asksForAccount } from './accounts/challenge.js';
import { Slot } from './accounts/records.js';
import { ServerAccounts } from './accounts/server-accounts.js';
import { ClientCopies } from './client-copies.js';
import { CommandStarter } from './command-starter.js';
import { waitWhileConnecting } from './connecting.js';
import { Connector } from './connector.js';
import { KnownLists } from './known-lists.js';
import { Link, type LinkHooks } from './link.js';
import type { ListingPart } from './listing.js';
import { createRedactor } from './redaction.js';
import { Seats } from './seats.js';
import { type ListingStorage, placeOfListing, StoredListing } from './stored-listing.js';
import type { HttpClient } from './transports/http-client.js';

export interface ServerSurroundings {
  readonly runtime: Runtime;
  readonly events: SourceEvents;
  readonly client: HttpClient;
  findRootsClient(user: string): McpClient | undefined;
}

/** How a server is run, where that differs for one client's own copy of it. */
interface Setup {
  readonly client?: ConnectedClient;
  /** Whether it is left alone until someone needs it. */
  readonly isOnDemand: boolean;
  readonly storage: ListingStorage;
}

const storeKeyOf = (owner: Owner, name: string): string => JSON.stringify([owner.key, name]);

/** One MCP server: how it stands, and which link and which lists are each user's. */
export class ServerSource implements Source {
  readonly id: string;
  readonly kind = 'mcp';
  readonly rank: number;
  readonly startsOff: boolean;
  readonly hasDefaultsByTool: boolean;
  /** Set if users can have accounts of their own with it. */
  readonly accountServer: AccountServer | undefined;
  /** Set once any of them has, or has to. */
  accounts?: ServerAccounts;
  /** With `"session": "client"`, the sources that clients have of this server. */
  readonly copies = new ClientCopies();
  protected status: GroupStatus = 'connecting';
  protected error?: string;
  protected readonly lists: KnownLists;
  protected readonly main: Link;
  private readonly seats: Seats;
  private readonly connector: Connector;
  /** Set for a command. */
  private readonly starter?: CommandStarter;
  private readonly redact: (text: string) => string;
  /** The only user who can reach it, if there is only one. */
  private readonly soleUser: string | undefined;
  private isClosed = false;
  private hasBegunListing = false;

  constructor(
    readonly name: string,
    readonly config: ServerConfig,
    readonly owner: Owner,
    protected readonly surroundings: ServerSurroundings,
    private readonly setup: Setup = {
      isOnDemand: config.type === 'stdio',
      storage: new StoredListing(surroundings.runtime, storeKeyOf(owner, name), placeOfListing(config)),
    },
  ) {
    const { runtime, events, client } = surroundings;
    this.id = serverGroupId(name);
    this.rank = RANKS[owner.kind];
    this.startsOff = config.default !== undefined && config.default !== 'on';
    this.hasDefaultsByTool = Array.isArray(config.default);
    this.connector = new Connector(runtime, config, client, setup.client);
    const baseline = new Baseline(runtime, serverSourceKey(owner.key, name, config), owner.user, config.onToolChange);
    this.lists = new KnownLists(runtime, this.id, config, setup.storage, baseline);
    this.seats = new Seats(runtime, this.lists, {
      createLink: (user, listed) => this.createLink(user, { isMain: false, listed, failed: () => this.main.check() }),
      listsChanged: (user, kinds) => events.listsChanged({ user }, kinds),
    });
    this.redact = createRedactor(config, setup.client?.window?.env);
    this.soleUser = setup.client?.user ?? (runtime.config.local ? LOCAL_USER : owner.user);
    this.accountServer = toAccountServer(surroundings, owner, name, config);
    if (this.accountServer?.needsSignIn || this.accountServer?.namesUser) this.openAccounts();
    this.main = this.createLink(this.soleUser, {
      isMain: true,
      isOnDemand: this.setup.isOnDemand,
      baseline,
      listed: (kind, part) => this.takeShared(kind, part),
      failed: (error) => this.takeFailure(error),
      waitsForUser: (error) => this.wantsSignIn(error),
    });
    if (config.type === 'stdio') this.starter = new CommandStarter(this.main);
  }

  get storeKey(): string {
    return storeKeyOf(this.owner, this.name);
  }

  get isInUse(): boolean {
    return this.main.isInUse;
  }

  /** Its own, and those of its copies. */
  get processes(): ServerProcess[] {
    const pids = [this.main, ...this.seats.links].flatMap(({ current }) => current?.pid ?? []);
    return [...pids.map((pid) => ({ pid })), ...this.copies.processes];
  }

  /** Loads what the server offered last time. A remote server is then connected to, and a command only if it is new. */
  async start(): Promise<void> {
    const { config } = this;
    if (config.disabled) return;
    // What the gateway lacks for a server of each client's own, a window may have.
    if (config.problem && config.session !== 'client') return this.setStatus('error', config.problem);
    await this.findAccounts();
    if (this.accountServer?.namesUser) return this.setStatus('ready');
    await this.lists.load();
    if (this.lists.hasTools && (this.setup.isOnDemand || config.problem)) this.setStatus('ready');
    else if (config.problem) this.setStatus('error', config.problem);
    else if (!this.setup.isOnDemand || (config.session !== 'client' && config.default !== 'off')) this.beginListing();
  }

  /** Reads whether it has come to have accounts, as it may have on another replica. */
  async findAccounts(): Promise<void> {
    const server = this.accountServer;
    const record = server?.kind && (await new Slot(server.runtime, server.place, 'server').read());
    if (record) this.openAccounts().challenge ??= record.value.challenge;
  }

  firstListingFor(caller: Caller, waitMs?: number): Promise<unknown> | undefined {
    if (this.setup.isOnDemand && !this.lists.hasTools) this.beginListing();
    const firstListing = this.lists.firstListing(waitMs);
    if (!firstListing || this.accounts?.accountOf(caller.user, caller.org))
      return this.accounts?.firstListingFor(caller);
    return firstListing.then(() => this.accounts?.firstListingFor(caller));
  }

  describe(caller?: Caller): Group {
    const warnings = [...this.lists.warnings.map(this.redact), ...(caller ? this.copies.denialsFor(caller.user) : [])];
    const { id } = this;
    const { status, error } = (caller && this.copies.failureFor(caller.user)) ?? {
      status: this.status,
      error: this.error,
    };
    const title = this.config.title ?? this.shownName;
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
    if (user === undefined) return this.lists.offering;
    return this.accounts?.accountOf(user, org)?.offering ?? this.seats.offeringFor(user);
  }

  wantedName(originalName: string): string {
    return this.config.prefix === false ? originalName : serverToolName(this.shownName, originalName);
  }

  needsStartFor({ user }: Caller): boolean {
    return this.config.problem !== undefined || this.starter?.isReady(this.linkOf(user)) === false;
  }

  async startFor({ caller, client, cancellation }: CallContext): Promise<void> {
    const { problem } = this.config;
    try {
      if (problem) throw new GatewayError('upstream_unreachable', problem);
      const starting = this.starter?.start(this.linkOf(caller.user), this.setup.client && client);
      if (starting) await waitWhileConnecting(starting, cancellation, this.timeoutMs);
    } catch (error) {
      throw this.explain(error);
    }
  }

  async request(method: string, params: JsonObject, context: CallContext, tool?: OfferedTool): Promise<Reply> {
    const { timeoutMs } = this;
    if (this.needsStartFor(context.caller)) await this.startFor(context);
    const account = this.accounts && (await this.accounts.enter(context));
    try {
      const link = account?.link ?? this.linkOf(context.caller.user);
      if (!link.current) await link.waitForSession(context.cancellation, timeoutMs);
      // Until a first session shows whether the server keeps any, it is not known which link is the user's.
      const own = link === this.main ? this.linkOf(context.caller.user) : link;
      if (!own.current && own !== link) await own.waitForSession(context.cancellation, timeoutMs);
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

  /** The stored list may lack a tool that the command has by now. */
  listAgainFor(name: string): Promise<unknown> | undefined {
    const isUnconfirmed = this.starter && this.status === 'ready' && !this.main.hasListed && !this.config.problem;
    return isUnconfirmed && name.startsWith(this.wantedName('')) ? this.main.openAndList().catch(() => {}) : undefined;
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
    const { problem } = this.config;
    if (problem) return { reply: Promise.reject(new GatewayError('upstream_unreachable', problem)), stop: () => {} };
    const account = this.accounts?.accountOf(user, org);
    const { reply, stop } = (account?.link ?? this.linkOf(user, true)).watchResource(uri, listener);
    return { stop, reply: reply.catch((error: unknown) => Promise.reject(this.explain(error, account))) };
  }

  rootsChanged(user: string): void {
    for (const account of this.accounts?.accountsOf(user) ?? []) account.rootsChanged();
    (user === this.soleUser ? this.main : this.seats.find(user))?.current?.rootsChanged();
  }

  revalidate({ user, org }: Caller): void {
    if (this.accounts?.claimSecondLook()) void this.main.refresh();
    if (this.setup.isOnDemand && this.status === 'error' && !this.config.problem) this.main.retry();
    (this.accounts?.accountOf(user, org) ?? this.main).revalidate();
  }

  /** With a user, only what is theirs alone is started afresh, unless the server is down anyway. */
  reconnect(user?: string): Promise<void> {
    for (const copy of this.copies.of(user)) void copy.reconnect();
    if (this.config.disabled || this.config.problem) return Promise.resolve();
    // Its copies read the lists for it.
    if (this.setup.isOnDemand && this.copies.size > 0 && !this.main.current) return Promise.resolve();
    for (const account of this.accounts?.accountsOf(user) ?? []) void account.reconnect();
    for (const seated of user === undefined ? this.seats.users : [user]) this.seats.vacate(seated);
    if (this.accountServer?.namesUser) return Promise.resolve();
    const isUp = this.status === 'ready' || this.accounts?.refusesStrangers;
    if (user !== undefined && user !== this.soleUser && isUp) return Promise.resolve();
    this.setStatus('connecting');
    return this.main.reconnect();
  }

  stopWhatIsUnusedSince(time: number): void {
    this.seats.vacateUnusedSince(time);
    if (this.setup.isOnDemand) this.main.restIfUnusedSince(time);
  }

  /** Calls in flight may finish, unless `atOnce`. */
  async close(atOnce: boolean): Promise<void> {
    this.isClosed = true;
    this.surroundings.runtime.inBackground("Storing a server's lists", this.lists.close());
    await Promise.all([this.main.close(atOnce), this.seats.close(atOnce), this.accounts?.close(atOnce)]);
  }

  /** Reads the lists, unless that has been begun since the gateway started. */
  beginListing(): void {
    if (this.hasBegunListing || this.config.problem || this.config.disabled) return;
    this.hasBegunListing = true;
    this.lists.expect(this.main.refresh(), this.setup.client?.window?.waitMs);
  }

  /** Takes what a window was offered, so that the console can show it with no process of its own. */
  async adopt(kind: ListKind, part: ListingPart): Promise<void> {
    if (kind === 'tools') await this.lists.baseline.settle(part.entries);
    if (!this.main.current && !this.isClosed) this.takeShared(kind, part);
  }

  announceStatusTo(audience: Audience): void {
    this.surroundings.events.statusChanged(audience, this);
  }

  /** The console has every project's servers side by side, so one that windows have copies of goes by its id there. */
  protected get shownName(): string {
    return this.config.session === 'client' ? this.name : (this.config.alias ?? this.name);
  }

  protected announceStatus(): void {
    this.announceStatusTo(this.owner);
  }

  private get timeoutMs(): number {
    return this.config.timeoutMs ?? this.surroundings.runtime.config.limits.callTimeoutMs;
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
      return;
    }
    const { cause } = error.extras;
    const status = error.code === 'upstream_unauthorized' ? 'unauthorized' : 'error';
    this.setStatus(status, this.redact(error.message), typeof cause === 'string' ? this.redact(cause) : undefined);
  }

  private explain(error: unknown, { redact }: { redact(text: string): string } = { redact: this.redact }): unknown {
    if (!(error instanceof GatewayError) || error.code === 'cancelled') return error;
    return new GatewayError(error.code, `${this.config.title ?? this.name}: ${redact(error.message)}`);
  }

  /** Users share the main link when the operator says so, or when the server keeps no session to be kept apart. */
  private linkOf(user: string, assumeSessions = false): Link {
    const { session } = this.config;
    // A closed link opens nothing, whereas a new seat would start a session that nobody ends.
    if (this.soleUser !== undefined || session === 'shared' || this.isClosed) return this.main;
    const isStateless = this.main.current?.isStateless ?? !assumeSessions;
    return this.seats.find(user) ?? (session === undefined && isStateless ? this.main : this.seats.add(user));
  }

  private createLink(
    user: string | undefined,
    hooks: Pick<LinkHooks, 'isMain' | 'isOnDemand' | 'baseline' | 'listed' | 'failed' | 'waitsForUser'>,
  ): Link {
    const { runtime, findRootsClient } = this.surroundings;
    return new Link(runtime, this.connector, {
      ...hooks,
      owner: user,
      findRootsClient: () => this.starter?.rootsClient ?? (user === undefined ? undefined : findRootsClient(user)),
    });
  }

  protected takeShared(kind: ListKind, part: ListingPart): void {
    if (this.lists.take(kind, part)) {
      this.seats.dropCopiesOf(kind, part);
      for (const warning of part.warnings) {
        this.surroundings.runtime.log('warn', this.redact(warning), { server: this.name });
      }
      this.surroundings.events.listsChanged({ ...this.owner, exceptWindows: this.config.session === 'client' }, [kind]);
    }
    if (kind === 'tools') this.setStatus('ready');
  }

  /** `error` is shown as it is, so a server's own words must have been redacted. `output` is for the log alone. */
  protected setStatus(status: GroupStatus, error?: string, output?: string): void {
    if (status === this.status && error === this.error) return;
    const { runtime } = this.surroundings;
    // A problem in the config is logged when the config is read, with its place.
    if (error && error !== this.config.problem)
      runtime.log('warn', 'A server is not available', { server: this.name, error, output });
    else if (this.error && status === 'ready') runtime.log('info', 'A server is back', { server: this.name });
    this.status = status;
    this.error = error;
    if (this.accounts) this.accounts.refusesStrangers = status === 'unauthorized' && !error;
    this.announceStatus();
  }
}
