import type { AccountServer } from './account-server.js';
import { joinScopes } from './challenge.js';
import { announce, type Credential, Slot } from './records.js';

/** A server that refuses a token which has just been issued would refuse the next one too. */
const PAUSE_AFTER_REFUSAL_MS = 30_000;

/** Keeps one sign-in's token fresh. It never hands out the token of another sign-in. */
export class TokenKeeper {
  private readonly slot: Slot<'credential'>;
  private renewing?: Promise<string | undefined>;
  private pausedUntil = 0;
  private isClosed = false;
  /** A refresh that the store could not take. Its refresh token may be the only one that still works. */
  private unsaved?: { value: Credential; version: number };

  constructor(
    private readonly server: AccountServer,
    private readonly user: string,
    public credential: Credential,
  ) {
    this.slot = new Slot(server.runtime, server.place, 'credential', user);
  }

  /** The token to send now; undefined once the sign-in has run out. */
  async current(): Promise<string | undefined> {
    const { token, refreshAt = Infinity } = this.credential;
    if (token === undefined || Date.now() < refreshAt) return token;
    // It may still be good. If it is not, the server's 401 leads here again, and the failure shows then.
    return (await this.replace(token).catch(() => undefined)) ?? this.credential.token;
  }

  /** A token in place of one that is stale, if there is one to be had. Those who ask together share one refresh. */
  async replace(stale: string): Promise<string | undefined> {
    if (this.credential.token !== stale) return this.credential.token;
    if (this.isClosed || !this.credential.refreshToken || Date.now() < this.pausedUntil) return undefined;
    this.renewing ??= this.renew(stale).finally(() => {
      this.renewing = undefined;
    });
    return this.renewing;
  }

  noteReplacementRefused(): void {
    this.pausedUntil = Date.now() + PAUSE_AFTER_REFUSAL_MS;
  }

  /** The next sign-in asks for this scope too, on whichever replica it begins. */
  async wantScope(scope: string): Promise<void> {
    await this.slot.withLock(async () => {
      const entry = await this.slot.read();
      if (entry?.value.id !== this.credential.id || this.unsaved) return;
      const wantedScope = joinScopes(entry.value.wantedScope, scope);
      await this.slot.write({ ...entry.value, wantedScope }, { ifVersion: entry.version });
    });
    await announce(this.server.runtime, this.server.place, this.user);
  }

  /** Waits for a refresh that is under way, because its token would be lost. */
  async close(): Promise<void> {
    this.isClosed = true;
    await this.renewing?.catch(() => {});
  }

  private async renew(stale: string): Promise<string | undefined> {
    const renewed = await this.slot.withLock(() => this.renewAlone(stale));
    if (renewed) this.credential = renewed;
    if (!renewed?.token) await announce(this.server.runtime, this.server.place, this.user);
    return renewed?.token;
  }

  /** Undefined when the user has signed out, or in anew. */
  private async renewAlone(stale: string): Promise<Credential | undefined> {
    if (!this.unsaved) {
      const entry = await this.slot.read();
      if (entry?.value.id !== this.credential.id) return undefined;
      const { token, refreshAt = Infinity } = entry.value;
      // Another replica was first.
      if (token === undefined || (token !== stale && Date.now() < refreshAt)) return entry.value;
      const { refreshTokens } = await import('./oauth/tokens.js');
      this.unsaved = { ...entry, value: { ...entry.value, ...(await refreshTokens(this.server, entry.value)) } };
    }
    const { value, version } = this.unsaved;
    const isSaved = await this.slot.write(value, { ifVersion: version });
    this.unsaved = undefined;
    if (isSaved) return value;
    const winner = (await this.slot.read())?.value;
    return winner?.id === value.id ? winner : undefined;
  }
}
