import type { Caller } from '../../../../core/scopes.js';
import { LIST_KINDS } from '../../../protocol/revisions.js';
import { Account, type AccountHooks } from './account.js';
import type { AccountServer } from './account-server.js';
import { type Credential, Slot } from './records.js';

/** A user who is about, and the account that they have with a server, if any, as the store last told it. */
export class Visitor {
  account?: Account;
  isLoaded = false;
  /** A call of theirs got a 401, from a server that may well list its tools for anyone. */
  wasRefused = false;
  private isStale = true;
  private isClosed = false;
  private reading?: Promise<void>;
  private readonly leaving = new Set<Account>();

  constructor(
    private readonly server: AccountServer,
    private readonly caller: Caller,
    private readonly hooks: AccountHooks,
  ) {}

  get credential(): Credential | undefined {
    return this.account?.keeper?.credential;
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

  /** From now on, nothing is sent for this user until the store has been read again. */
  markStale(): void {
    this.isStale = true;
  }

  loadInBackground(): void {
    // The user's next request reads again, and shows the failure.
    this.load()?.catch(() => {});
  }

  noteRefused(wasRefused: boolean): void {
    if (wasRefused === this.wasRefused) return;
    this.wasRefused = wasRefused;
    this.hooks.statusChanged();
  }

  async close(atOnce: boolean): Promise<void> {
    this.isClosed = true;
    await this.reading?.catch(() => {});
    await Promise.all([this.account?.close(atOnce, true), ...[...this.leaving].map((old) => old.close(atOnce, false))]);
  }

  private async read(): Promise<void> {
    const { runtime, place, kind } = this.server;
    while (this.isStale) {
      this.isStale = false;
      try {
        await this.take(kind && (await new Slot(runtime, place, 'credential', this.caller.user).read())?.value);
      } catch (error) {
        this.isStale = true;
        throw error;
      }
    }
  }

  private async take(credential: Credential | undefined): Promise<void> {
    const { server, account: before } = this;
    if (this.isClosed) return;
    if (this.isLoaded && credential?.id === this.credential?.id) {
      if (before?.keeper && credential) before.keeper.credential = credential;
    } else {
      const hasAccount = credential !== undefined || (server.namesUser && !server.needsSignIn);
      const account = hasAccount ? new Account(server, this.caller, credential, this.hooks) : undefined;
      if (before) this.retire(before);
      await account?.start();
      this.account = account;
      this.isLoaded = true;
      this.wasRefused = false;
      if (before || account) this.hooks.listsChanged(LIST_KINDS);
    }
    this.hooks.statusChanged();
  }

  private retire(account: Account): void {
    this.leaving.add(account);
    const closed = account.close(false, false).finally(() => this.leaving.delete(account));
    this.server.runtime.inBackground("Closing a user's session with a server", closed);
  }
}
