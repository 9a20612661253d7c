import type { Caller } from '../../../core/scopes.js';
import type { ServerProcess } from '../../../core/wire.js';
import type { ServerConfig } from '../../config/types.js';
import type { ListKind } from '../../protocol/revisions.js';
import type { ConnectedClient } from '../connected-client.js';
import type { CallContext, Offering } from '../source.js';
import type { ListingPart } from './listing.js';
import { ServerSource, type ServerSurroundings } from './server-source.js';
import { NO_STORAGE } from './stored-listing.js';
import { WindowListing } from './window-listing.js';

/**
 * One client's own process or session of a server that has `"session": "client"`. `common` is the same server as the
 * console shows it. A window's copy has lists of its own, because its folder and variables are. Any other client starts
 * the server just as the gateway would, so it has the common lists until its process runs.
 */
export class ClientCopy extends ServerSource {
  constructor(
    readonly common: ServerSource,
    config: ServerConfig,
    readonly client: ConnectedClient,
    surroundings: ServerSurroundings,
  ) {
    const { window } = client;
    super(common.name, config, common.owner, surroundings, {
      client,
      isOnDemand: config.type === 'stdio' || !window,
      storage: window ? new WindowListing(surroundings.runtime, common.storeKey, config, window) : NO_STORAGE,
    });
  }

  override get processes(): ServerProcess[] {
    const { client, folder } = this.client.window ?? {};
    return super.processes.map(({ pid }) => ({ pid, client, folder }));
  }

  override async start(): Promise<void> {
    const { common, config } = this;
    if (config.disabled) return;
    common.copies.add(this);
    if (config.problem) return this.setStatus('error', config.problem);
    await super.start();
    for (const [kind, part] of this.lists.parts) this.showInConsole(kind, part);
  }

  override firstListingFor(caller: Caller, waitMs?: number): Promise<unknown> | undefined {
    if (this.client.window) return super.firstListingFor(caller, waitMs);
    const ofAccount = (): Promise<unknown> | undefined => this.accounts?.firstListingFor(caller);
    return this.common.firstListingFor(caller)?.then(ofAccount) ?? ofAccount();
  }

  override offering(user?: string, org?: string): Offering {
    const hasOwn =
      this.client.window || this.lists.hasTools || (user !== undefined && this.accounts?.accountOf(user, org));
    return hasOwn ? super.offering(user, org) : this.common.offering();
  }

  override startFor(context: CallContext): Promise<void> {
    // The common lists may have been stored long ago, and only the gateway's own process may renew them for everyone.
    if (!this.client.window) this.common.beginListing();
    return super.startFor(context);
  }

  /** A window's process holds that window's state, so it stays for as long as the window does. */
  override stopWhatIsUnusedSince(time: number): void {
    if (!this.client.window || !this.main.current) super.stopWhatIsUnusedSince(time);
  }

  /** Ends its process, unless a call is running, and any retries. */
  stopProcess(): void {
    if (this.config.type === 'stdio' && !this.isInUse) this.main.rest();
  }

  override close(atOnce: boolean): Promise<void> {
    if (this.common.copies.delete(this) && this.error) this.announceStatus();
    return super.close(atOnce);
  }

  protected override get shownName(): string {
    return this.client.nameOf(this.name, this.config);
  }

  protected override takeShared(kind: ListKind, part: ListingPart): void {
    super.takeShared(kind, part);
    this.showInConsole(kind, part);
  }

  protected override announceStatus(): void {
    this.common.announceStatusTo({ user: this.client.user });
  }

  private showInConsole(kind: ListKind, part: ListingPart): void {
    if (this.client.window)
      this.surroundings.runtime.inBackground("Taking a window's lists", this.common.adopt(kind, part));
  }
}
