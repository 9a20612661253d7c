import type { Caller } from '../../../../core/scopes.js';
import type { Group } from '../../../../core/wire.js';
import { LIST_KINDS } from '../../../protocol/revisions.js';
import { Draining } from '../draining.js';
import { Account, type AccountHooks } from './account.js';
import type { AccountServer } from './account-server.js';
import { asksForAccount, isUnauthenticated } from './challenge.js';
import { type Credential, VaultRecord } from './records.js';

/** Whether one active user is signed in to a server. It reads their credential, and keeps an `Account` for it. */
export class AccountState {
  account?: Account;
  isLoaded = false;
  /** Their last call got a 401. Such a server may still list its tools for anyone. */
  private wasRefused = false;
  private isStale = true;
  private isClosed = false;
  private reading?: Promise<void>;
  private readonly draining: Draining;

  constructor(
    private readonly server: AccountServer,
    private readonly caller: Caller,
    private readonly hooks: AccountHooks,
  ) {
    this.draining = new Draining(server.runtime);
  }

  get credential(): Credential | undefined {
    return this.account?.tokens?.credential;
  }

  /** Undefined when `account` is up to date already. Rejects when the store does. */
  load(): Promise<void> | undefined {
    if (this.isStale) {
      this.reading ??= this.read().finally(() => {
        this.reading = undefined;
      });
    }
    return this.reading;
  }

  /** Nothing more is sent for this user until the store has been read again. */
  markStale(): void {
    this.isStale = true;
  }

  loadInBackground(): void {
    // The user's next request reads again, and shows the failure.
    this.load()?.catch(() => {});
  }

  setRefused(wasRefused: boolean): void {
    if (wasRefused === this.wasRefused) return;
    this.wasRefused = wasRefused;
    this.hooks.onStatusChanged();
  }

  /** Why the user has to sign in, if they have to. */
  signInReason(serverRefusesAnonymous: boolean): string | undefined {
    const { server, account, credential, wasRefused } = this;
    if (!server.kind) return undefined;
    if (!credential) {
      const isRefused = wasRefused || (account ? asksForAccount(server, account.failure) : serverRefusesAnonymous);
      if (!isRefused && !server.needsSignIn) return undefined;
      return server.kind === 'key' ? 'It needs your own key.' : 'It needs your own account.';
    }
    if (credential.token === undefined) return 'Your sign-in has run out.';
    if (wasRefused || isUnauthenticated(account?.failure)) {
      return `It did not accept your ${credential.authority ? 'sign-in' : 'key'}.`;
    }
    return credential.wantedScope && 'It needs more access to your account.';
  }

  /** The fields of a group that come from the user's own connection. */
  describe(): Partial<Group> | undefined {
    if (!this.account) return undefined;
    const { status, failure, lists, redact } = this.account;
    const warnings = lists.warnings.map(redact);
    return { status, error: failure && redact(failure.message), warnings: warnings.length > 0 ? warnings : undefined };
  }

  async close(force: boolean): Promise<void> {
    this.isClosed = true;
    await this.reading?.catch(() => {});
    await this.draining.closeAll(force, this.account && [this.account]);
  }

  private async read(): Promise<void> {
    const { runtime, ref, kind } = this.server;
    while (this.isStale) {
      this.isStale = false;
      try {
        await this.apply(kind && (await new VaultRecord(runtime, ref, 'credential', this.caller.user).read())?.value);
      } catch (error) {
        this.isStale = true;
        throw error;
      }
    }
  }

  private async apply(credential: Credential | undefined): Promise<void> {
    const { server, account: previous } = this;
    if (this.isClosed) return;
    if (this.isLoaded && credential?.id === this.credential?.id) {
      if (previous?.tokens && credential) previous.tokens.credential = credential;
    } else {
      const hasAccount = credential !== undefined || (server.hasUserHeaders && !server.needsSignIn);
      const account = hasAccount ? new Account(server, this.caller, credential, this.hooks) : undefined;
      previous?.storage.discard();
      if (previous) this.draining.add(previous);
      await account?.start();
      this.account = account;
      this.isLoaded = true;
      this.wasRefused = false;
      if (previous || account) server.events.listsChanged({ user: this.caller.user }, LIST_KINDS);
    }
    this.hooks.onStatusChanged();
  }
}
