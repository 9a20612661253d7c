import { messageOf } from '../../../kernel/errors.js';
import { RetryTimer } from '../retry-timer.js';
import type { AccountServer } from './account-server.js';
import { joinScopes } from './challenge.js';
import { type Credential, publishCredentialChange, VaultRecord, type Versioned } from './records.js';

/** A server that refuses a token which has just been issued would refuse the next one too. */
const PAUSE_AFTER_REFUSAL_MS = 30_000;

/** Keeps one sign-in's token fresh. It never hands out the token of another sign-in. */
export class TokenRefresher {
  private readonly record: VaultRecord<'credential'>;
  private refreshing?: Promise<string | undefined>;
  private pausedUntil = 0;
  private isClosed = false;
  /** A refresh that could not be saved, and the version that it replaces. Its refresh token may be the only good one. */
  private unsaved?: Versioned<Credential>;
  /** Until it is saved, other replicas have only the spent refresh token, so saving does not wait for the next call. */
  private readonly saveRetries = new RetryTimer(() => void this.saveAgain().catch(() => {}));

  constructor(
    private readonly server: AccountServer,
    private readonly user: string,
    public credential: Credential,
  ) {
    this.record = new VaultRecord(server.runtime, server.ref, 'credential', user);
  }

  get hasUnsaved(): boolean {
    return this.unsaved !== undefined;
  }

  /** The token to send now; undefined once the sign-in has run out. */
  async current(): Promise<string | undefined> {
    const { token, refreshAt = Infinity } = this.credential;
    if (token === undefined || Date.now() < refreshAt) return token;
    // It may still be good. If it is not, the server's 401 leads here again, and the failure shows then.
    return (await this.replace(token).catch(() => undefined)) ?? this.credential.token;
  }

  /** A new token for a stale one, if one can be obtained. Concurrent callers share one refresh. */
  async replace(stale: string): Promise<string | undefined> {
    if (this.credential.token !== stale) return this.credential.token;
    if (this.isClosed || !this.credential.refreshToken || Date.now() < this.pausedUntil) return undefined;
    return this.refreshOnce(stale);
  }

  noteReplacementRefused(): void {
    this.pausedUntil = Date.now() + PAUSE_AFTER_REFUSAL_MS;
  }

  /** The next sign-in asks for this scope too, on whichever replica it begins. */
  async addWantedScope(scope: string): Promise<void> {
    await this.record.withLock(async () => {
      const entry = await this.record.read();
      if (entry?.value.id !== this.credential.id || this.unsaved) return;
      const wantedScope = joinScopes(entry.value.wantedScope, scope);
      await this.record.write({ ...entry.value, wantedScope }, { ifVersion: entry.version });
    });
    await publishCredentialChange(this.server.runtime, this.server.ref, this.user);
  }

  /** Waits for a refresh that is under way, and tries once more to save one, because its token would be lost. */
  async close(): Promise<void> {
    this.isClosed = true;
    this.saveRetries.reset();
    await this.refreshing?.catch(() => {});
    await this.saveAgain().catch((error: unknown) => {
      const { runtime, ref } = this.server;
      const fields = { user: this.user, server: ref.name, error: messageOf(error) };
      runtime.log('warn', 'A refreshed token could not be saved, so its user may have to sign in again', fields);
    });
  }

  private async saveAgain(): Promise<void> {
    if (this.unsaved) await this.refreshOnce(this.credential.token);
  }

  private refreshOnce(stale: string | undefined): Promise<string | undefined> {
    this.refreshing ??= this.refresh(stale).finally(() => {
      this.refreshing = undefined;
    });
    return this.refreshing;
  }

  private async refresh(stale: string | undefined): Promise<string | undefined> {
    // A save depends on the version, so it need not wait out a lock that the outage left behind.
    const refreshed = await (this.unsaved
      ? this.save(this.unsaved)
      : this.record.withLock(() => this.refreshUnderLock(stale)));
    if (refreshed) this.credential = refreshed;
    if (!refreshed?.token) await publishCredentialChange(this.server.runtime, this.server.ref, this.user);
    return refreshed?.token;
  }

  /** Undefined when the user has signed out, or has signed in again. */
  private async refreshUnderLock(stale: string | undefined): Promise<Credential | undefined> {
    const entry = await this.record.read();
    if (entry?.value.id !== this.credential.id) return undefined;
    const { token, refreshAt = Infinity } = entry.value;
    // Another replica was first.
    if (token === undefined || (token !== stale && Date.now() < refreshAt)) return entry.value;
    const { refreshTokens } = await import('./oauth/tokens.js');
    this.unsaved = { ...entry, value: { ...entry.value, ...(await refreshTokens(this.server, entry.value)) } };
    return this.save(this.unsaved);
  }

  private async save({ value, version }: Versioned<Credential>): Promise<Credential | undefined> {
    const isSaved = await this.record.write(value, { ifVersion: version }).catch((error: unknown) => {
      if (!this.isClosed) this.saveRetries.noteFailure();
      throw error;
    });
    this.unsaved = undefined;
    this.saveRetries.reset();
    if (isSaved) return value;
    const winner = (await this.record.read())?.value;
    return winner?.id === value.id ? winner : undefined;
  }
}
