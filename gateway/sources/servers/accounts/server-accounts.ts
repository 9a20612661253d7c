import type { Caller } from '../../../../core/scopes.js';
import type { Group } from '../../../../core/wire.js';
import { GatewayError } from '../../../kernel/errors.js';
import { userOwner } from '../../owner.js';
import type { Calling, McpClient, Source, SourceEvents } from '../../source.js';
import type { Account } from './account.js';
import type { AccountServer } from './account-server.js';
import { asksForAccount, isUnauthenticated, scopeAskedBy } from './challenge.js';
import { announce, markServer } from './records.js';
import { askToSignIn, describeAccount, describeOwn, signInNeeded, whyCredentialFails } from './standing.js';
import { namesOrg } from './user-headers.js';
import { Visitor } from './visitor.js';

const NOBODY = '';
const ASK_AGAIN_AFTER_MS = 5 * 60_000;

interface Surroundings {
  readonly events: SourceEvents;
  findRootsClient(user: string): McpClient | undefined;
}

/** The accounts that users have with one server. A server that has never needed one has none of this. */
export class ServerAccounts {
  /** The `WWW-Authenticate` of its 401, once it has answered one. It may be empty. */
  challenge?: string;
  /** It refuses even to list its tools to nobody. */
  refusesStrangers = false;
  /** By user, and then by org where the headers name it. */
  private readonly visitors = new Map<string, Map<string | undefined, Visitor>>();
  private readonly leaving = new Set<Visitor>();
  private readonly isByOrg: boolean;
  private isClosed = false;
  private askedAt = Date.now();

  constructor(
    private readonly server: AccountServer,
    private readonly source: Source,
    private readonly surroundings: Surroundings,
  ) {
    this.isByOrg = server.namesUser && namesOrg(server.config.headers);
  }

  /** Loads nothing. */
  accountOf(user: string, org: string | undefined): Account | undefined {
    return this.visitors.get(user)?.get(this.isByOrg ? org : undefined)?.account;
  }

  accountsOf(user?: string): Account[] {
    return this.visitorsOf(user).flatMap(({ account }) => account ?? []);
  }

  /** Set until the caller's account has been read, and has been listed or waited for long enough. */
  firstListingFor(caller: Caller): Promise<unknown> | undefined {
    const visitor = this.visit(caller);
    return visitor.load()?.then(() => visitor.account?.firstListing) ?? visitor.account?.firstListing;
  }

  /** `shared` is how the server stands for someone with no account. */
  describe(caller: Caller, shared: Group): Group {
    const { server } = this;
    const visitor = this.visit(caller);
    visitor.loadInBackground();
    if (!visitor.isLoaded) return { ...shared, status: 'connecting', error: undefined };
    const why = this.whySignIn(visitor);
    const isOffered = server.needsSignIn || this.challenge !== undefined || visitor.credential !== undefined;
    return {
      ...shared,
      ...describeOwn(visitor),
      ...(why && { status: 'unauthorized', error: why }),
      account: isOffered ? describeAccount(server, visitor) : undefined,
    };
  }

  /** The account that a request goes out under, if any. Rejects when the user is known to need a sign-in first. */
  async enter(context: Calling): Promise<Account | undefined> {
    const visitor = this.visit(context.caller);
    await visitor.load();
    const { credential } = visitor;
    const isMissing = credential ? credential.token === undefined : this.server.needsSignIn;
    if (isMissing) throw signInNeeded(this.server, this.whySignIn(visitor) as string, context);
    if (!visitor.account && this.server.namesUser)
      throw new GatewayError('unavailable', 'The server is being stopped.');
    return visitor.account;
  }

  /** The refusal that a caller who has to sign in would get. */
  refusalFor(context: Calling): GatewayError | undefined {
    const why = this.whySignIn(this.visit(context.caller));
    return why ? signInNeeded(this.server, why, context) : undefined;
  }

  noteAnswered(caller: Caller): void {
    this.visit(caller).noteRefused(false);
  }

  /** A request's failure as a call for a sign-in, if one would mend it. */
  async explain(error: unknown, context: Calling, account: Account | undefined): Promise<GatewayError | undefined> {
    const visitor = this.visit(context.caller);
    const scope = scopeAskedBy(error);
    const keeper = account?.keeper;
    if (scope && keeper?.credential.authority) await keeper.wantScope(scope);
    else if (!keeper && asksForAccount(this.server, error)) await this.noteChallenge(error.challenge);
    else if (!keeper || !isUnauthenticated(error)) return undefined;
    await visitor.load();
    if (!scope && account === visitor.account) visitor.noteRefused(true);
    return this.refusalFor(context);
  }

  /** Whether it is time to see if a server that refused strangers still does. The caller then asks it. */
  claimSecondLook(): boolean {
    if (!this.refusesStrangers || Date.now() - this.askedAt < ASK_AGAIN_AFTER_MS) return false;
    this.askedAt = Date.now();
    return true;
  }

  /** Takes in the failure of a request that carried no credential. */
  noteRefusal(error: GatewayError): void {
    if (!asksForAccount(this.server, error)) return;
    this.server.runtime.inBackground('Noting that a server needs a sign-in', this.noteChallenge(error.challenge));
  }

  /** Reads a user's credential again, and tells them what changed. */
  reload(user: string): void {
    for (const visitor of this.visitorsOf(user)) {
      visitor.markStale();
      visitor.loadInBackground();
    }
  }

  /** Each user's credential is read again when it is next needed. */
  markStale(): void {
    for (const visitor of this.visitorsOf()) visitor.markStale();
  }

  /** Lets go of users who are not in `present`, once their tokens are saved, and ends sessions that have not been used. */
  sweep(present: ReadonlySet<string>, idleSince: number): void {
    for (const [user, byOrg] of this.visitors) {
      const isSaving = this.accountsOf(user).some(({ keeper }) => keeper?.hasUnsaved);
      const isPresent = isSaving || present.has(userOwner(user).key);
      if (!isPresent) this.visitors.delete(user);
      for (const visitor of byOrg.values()) {
        if (isPresent) visitor.account?.restIfUnusedSince(idleSince);
        else this.seeOff(visitor);
      }
    }
  }

  async close(atOnce: boolean): Promise<void> {
    this.isClosed = true;
    await Promise.all([...this.visitorsOf(), ...this.leaving].map((visitor) => visitor.close(atOnce)));
  }

  /** The other replicas hear of it too, because the sign-in may begin on any of them. */
  private async noteChallenge(challenge = ''): Promise<void> {
    const isFirst = this.challenge === undefined;
    if (challenge === this.challenge) return;
    this.challenge = challenge;
    await markServer(this.server.runtime, this.server.place, challenge);
    if (isFirst) await announce(this.server.runtime, this.server.place, NOBODY);
  }

  private whySignIn(visitor: Visitor): string | undefined {
    const { server } = this;
    if (!server.kind) return undefined;
    if (visitor.credential) return whyCredentialFails(visitor);
    const isRefused = visitor.account ? asksForAccount(server, visitor.account.failure) : this.refusesStrangers;
    return server.needsSignIn || isRefused || visitor.wasRefused ? askToSignIn(server) : undefined;
  }

  private visitorsOf(user?: string): Visitor[] {
    const chosen = user === undefined ? [...this.visitors.values()] : [this.visitors.get(user)];
    return chosen.flatMap((byOrg) => [...(byOrg?.values() ?? [])]);
  }

  private visit(caller: Caller): Visitor {
    const { user } = caller;
    const org = this.isByOrg ? caller.org : undefined;
    const known = this.visitors.get(user)?.get(org);
    if (known) return known;
    const { events, findRootsClient } = this.surroundings;
    const visitor: Visitor = new Visitor(
      this.server,
      { user, org },
      {
        listsChanged: (kinds) => events.listsChanged({ user }, kinds),
        statusChanged: () => events.statusChanged({ user }, this.source),
        findRootsClient: () => findRootsClient(user),
        failed: (error) => {
          if (!visitor.credential) this.noteRefusal(error);
        },
      },
    );
    this.visitors.set(user, (this.visitors.get(user) ?? new Map()).set(org, visitor));
    if (this.isClosed) this.seeOff(visitor);
    return visitor;
  }

  private seeOff(visitor: Visitor): void {
    this.leaving.add(visitor);
    const closed = visitor.close(false).finally(() => this.leaving.delete(visitor));
    this.server.runtime.inBackground("Closing a user's session with a server", closed);
  }
}
