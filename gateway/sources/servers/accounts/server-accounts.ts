import type { Caller } from '../../../../core/scopes.js';
import type { Group } from '../../../../core/wire.js';
import { GatewayError } from '../../../kernel/errors.js';
import { userOwner } from '../../owner.js';
import type { CallOrigin, Source } from '../../source.js';
import { Draining } from '../draining.js';
import type { ServerStatus } from '../server-status.js';
import type { Account, AccountHooks } from './account.js';
import type { AccountServer } from './account-server.js';
import { AccountState } from './account-state.js';
import { asksForAccount, isUnauthenticated, scopeAskedBy } from './challenge.js';
import { publishCredentialChange, saveServerRecord } from './records.js';
import { hasOrgHeaders } from './user-headers.js';

const NO_USER = '';
const ANONYMOUS_RECHECK_MS = 5 * 60_000;

/** The accounts that users have with one server. It is created only for a server that has needed one. */
export class ServerAccounts {
  /** The `WWW-Authenticate` of the server's 401, once it has sent one. It may be empty. */
  challenge?: string;
  /** By user, and then by org if the configured headers include it. */
  private readonly states = new Map<string, Map<string | undefined, AccountState>>();
  private readonly draining: Draining;
  private readonly isByOrg: boolean;
  private isClosed = false;
  private recheckedAt = Date.now();

  constructor(
    private readonly server: AccountServer,
    private readonly source: Source,
    private readonly status: ServerStatus,
  ) {
    this.draining = new Draining(server.runtime);
    this.isByOrg = server.hasUserHeaders && hasOrgHeaders(server.config.headers);
  }

  /** Looks only in memory. */
  accountOf(user: string, org: string | undefined): Account | undefined {
    return this.states.get(user)?.get(this.isByOrg ? org : undefined)?.account;
  }

  accountsOf(user?: string): Account[] {
    return this.statesOf(user).flatMap(({ account }) => account ?? []);
  }

  /** A promise to wait on, until the caller's account has been loaded and listed, or waited for long enough. */
  firstListingFor(caller: Caller): Promise<unknown> | undefined {
    const state = this.stateOf(caller);
    return state.load()?.then(() => state.account?.lists.firstListing()) ?? state.account?.lists.firstListing();
  }

  /** `shared` describes the server for someone with no account. */
  describe(caller: Caller, shared: Group): Group {
    const { kind, needsSignIn, config } = this.server;
    const state = this.stateOf(caller);
    state.loadInBackground();
    if (!state.isLoaded) return { ...shared, status: 'connecting', error: undefined };
    const reason = state.signInReason(this.status.refusesAnonymous);
    const signedIn = state.credential !== undefined;
    const offersSignIn = needsSignIn || this.challenge !== undefined || signedIn;
    const { label, url } = typeof config.apiKey === 'object' ? config.apiKey : {};
    return {
      ...shared,
      ...state.describe(),
      ...(reason && { status: 'unauthorized', error: reason }),
      account: kind && offersSignIn ? { kind, signedIn, label, url } : undefined,
    };
  }

  /** The account to send a request under, if any. Rejects when the user is known to need a sign-in first. */
  async accountFor(calling: CallOrigin): Promise<Account | undefined> {
    const state = this.stateOf(calling.caller);
    await state.load();
    const { credential, account } = state;
    const lacksToken = credential ? credential.token === undefined : this.server.needsSignIn;
    if (lacksToken) throw this.signInErrorFor(calling, state);
    if (!account && this.server.hasUserHeaders) throw new GatewayError('unavailable', 'The server is being stopped.');
    return account;
  }

  /**
   * The error for a caller who has to sign in. Its link names only the server, and the page finds out who opens it. So
   * someone who is handed another's link signs in for themselves, and a token that may only call gains nothing by it.
   */
  signInErrorFor(calling: CallOrigin, state = this.stateOf(calling.caller)): GatewayError | undefined {
    const reason = state.signInReason(this.status.refusesAnonymous);
    if (!reason) return undefined;
    const { runtime, ref, title } = this.server;
    const gatewayUrl = calling.gatewayUrl?.() ?? runtime.config.publicUrl;
    const page = runtime.config.signInPage ?? (gatewayUrl && `${gatewayUrl}/`);
    const link = page ? new URL(page) : undefined;
    link?.searchParams.set('sign-in', ref.name);
    const where = link ? `at ${link} and` : 'in Toolbay, and';
    const message = `${title}: ${reason} Sign in ${where} then try again. Nothing was run.`;
    return new GatewayError('sign_in_needed', message, { fields: { server: ref.name, signInUrl: link?.href } });
  }

  /** If a sign-in would fix a request's failure, records that, and returns the error that asks for one. */
  async toSignInError(error: unknown, calling: CallOrigin, account?: Account): Promise<GatewayError | undefined> {
    const state = this.stateOf(calling.caller);
    const scope = scopeAskedBy(error);
    const tokens = account?.tokens;
    if (scope && tokens?.credential.authority) await tokens.addWantedScope(scope);
    else if (!tokens && asksForAccount(this.server, error)) await this.saveChallenge(error.challenge);
    else if (!tokens || !isUnauthenticated(error)) return undefined;
    await state.load();
    if (!scope && account === state.account) state.setRefused(true);
    return this.signInErrorFor(calling);
  }

  handleAnswered(caller: Caller): void {
    this.stateOf(caller).setRefused(false);
  }

  handleAnonymousFailure(error: GatewayError): void {
    if (!asksForAccount(this.server, error)) return;
    this.server.runtime.inBackground('Noting that a server needs a sign-in', this.saveChallenge(error.challenge));
  }

  /** True once every few minutes for a server that refuses anonymous requests: it is time to see if it still does. */
  claimAnonymousRecheck(): boolean {
    if (!this.status.refusesAnonymous || Date.now() - this.recheckedAt < ANONYMOUS_RECHECK_MS) return false;
    this.recheckedAt = Date.now();
    return true;
  }

  /** Reads a user's credential again, and tells them what changed. */
  reload(user: string): void {
    for (const state of this.statesOf(user)) {
      state.markStale();
      state.loadInBackground();
    }
  }

  /** Each user's credential is read again when it is next needed. */
  markStale(): void {
    for (const state of this.statesOf()) state.markStale();
  }

  /** Forgets the users who are not in `active`, once their tokens are saved, and closes the others' idle sessions. */
  sweep(active: ReadonlySet<string>, idleSince: number): void {
    for (const [user, byOrg] of this.states) {
      const isKept = active.has(userOwner(user).key) || this.accountsOf(user).some(({ tokens }) => tokens?.hasUnsaved);
      if (!isKept) this.states.delete(user);
      for (const state of byOrg.values()) {
        if (isKept) state.account?.disconnectIdle(idleSince);
        else this.draining.add(state);
      }
    }
  }

  close(force: boolean): Promise<void> {
    this.isClosed = true;
    return this.draining.closeAll(force, this.statesOf());
  }

  /** The other replicas are told too, because the sign-in may begin on any of them. */
  private async saveChallenge(challenge = ''): Promise<void> {
    const { runtime, ref } = this.server;
    const isFirst = this.challenge === undefined;
    if (challenge === this.challenge) return;
    this.challenge = challenge;
    await saveServerRecord(runtime, ref, challenge);
    if (isFirst) await publishCredentialChange(runtime, ref, NO_USER);
  }

  private statesOf(user?: string): AccountState[] {
    const chosen = user === undefined ? [...this.states.values()] : [this.states.get(user)];
    return chosen.flatMap((byOrg) => [...(byOrg?.values() ?? [])]);
  }

  /** Creates it if needed. */
  private stateOf(caller: Caller): AccountState {
    const { user } = caller;
    const org = this.isByOrg ? caller.org : undefined;
    const known = this.states.get(user)?.get(org);
    if (known) return known;
    const hooks: AccountHooks = {
      onStatusChanged: () => this.server.events.statusChanged({ user }, this.source),
      onAnonymousFailure: (error) => this.handleAnonymousFailure(error),
    };
    const state = new AccountState(this.server, { user, org }, hooks);
    this.states.set(user, (this.states.get(user) ?? new Map()).set(org, state));
    if (this.isClosed) this.draining.add(state);
    return state;
  }
}
