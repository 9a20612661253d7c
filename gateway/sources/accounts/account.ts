import { serverGroupId } from '../../../core/groups.js';
import type { Caller } from '../../../core/scopes.js';
import type { GroupStatus } from '../../../core/wire.js';
import type { GatewayError } from '../../errors.js';
import { LIST_KINDS, type ListKind } from '../../protocol/revisions.js';
import { settlesWithin } from '../../timing.js';
import { Baseline, serverSourceKey } from '../baseline.js';
import { Connector } from '../servers/connector.js';
import { Link } from '../servers/link.js';
import type { Listing, ListingPart } from '../servers/listing.js';
import { offer } from '../servers/offering.js';
import { createRedactor } from '../servers/redaction.js';
import { StoredListing, wasWaitedFor } from '../servers/stored-listing.js';
import { CHECK_HEADERS } from '../servers/transports/http-failures.js';
import { EMPTY_OFFERING, type McpClient, type Offering } from '../source.js';
import type { AccountServer } from './account-server.js';
import { type Credential, listingKey } from './records.js';
import { SignedSender } from './signed-sender.js';
import { TokenKeeper } from './token-keeper.js';
import { fillUserHeaders } from './user-headers.js';

export interface AccountHooks {
  listsChanged(kinds: readonly ListKind[]): void;
  statusChanged(): void;
  /** A call or a list failed. */
  failed(error: GatewayError): void;
  findRootsClient(): McpClient | undefined;
}

/** What a user has with a server under one credential. None of it outlives that credential. */
export class Account {
  /** Set while the server has never been listed for this credential, and is still worth waiting for. */
  firstListing?: Promise<unknown>;
  status: GroupStatus = 'connecting';
  failure?: GatewayError;
  offering: Offering = EMPTY_OFFERING;
  readonly keeper: TokenKeeper | undefined;
  private listing: Listing = {};
  private open?: Link;
  private readonly leaving = new Set<Link>();
  private readonly connector: Connector;
  private readonly stored: StoredListing;
  /** The user's own, and the same for each credential, so that a server gains nothing by ending a sign-in. */
  private readonly baseline: Baseline;
  private isClosed = false;

  /** There is no credential where configured headers alone say who the user is. */
  constructor(
    private readonly server: AccountServer,
    private readonly caller: Caller,
    credential: Credential | undefined,
    private readonly hooks: AccountHooks,
  ) {
    const { runtime, config, place } = server;
    const headers = server.namesUser ? fillUserHeaders(config.headers, caller) : {};
    this.keeper = credential && new TokenKeeper(server, caller.user, credential);
    this.connector = new Connector(runtime, config, new SignedSender(server, headers, this.keeper));
    const variant = [place.address, credential?.id, server.namesUser ? caller.org : undefined];
    this.stored = new StoredListing(runtime, listingKey(place, caller.user), config, variant);
    const source = serverSourceKey(place.owner, place.name, config, caller);
    this.baseline = new Baseline(runtime, source, caller.user, config.onToolChange);
  }

  /** The user's own, whether or not the server keeps sessions. It is opened when it is needed. */
  get link(): Link {
    this.open ??= this.createLink();
    return this.open;
  }

  get warnings(): string[] {
    return LIST_KINDS.flatMap((kind) => this.listing[kind]?.warnings ?? []).map((warning) => this.redact(warning));
  }

  /** Loads what the server offered this account last time, and connects in the background. */
  async start(): Promise<void> {
    const stored = await this.stored.read();
    if (stored?.tools) await this.baseline.settle(stored.tools.entries);
    for (const kind of LIST_KINDS) if (stored?.[kind]) this.take(kind, stored[kind]);
    const listed = this.link.refresh();
    if (wasWaitedFor(stored) || this.isClosed) return;
    this.firstListing = settlesWithin(listed, this.server.runtime.config.limits.firstListWaitMs).then(() => {
      this.firstListing = undefined;
      if (!this.isClosed) this.stored.writeSoon(this.listing);
    });
  }

  /** Makes a server's words fit to show to this user. */
  readonly redact = (text: string): string => {
    const { config } = this.server;
    const token = this.keeper?.credential.token;
    if (!token) return createRedactor(config)(text);
    const mask = createRedactor({ ...config, secrets: [...(config.secrets ?? []), token] });
    return mask(text).replace(CHECK_HEADERS, ' Check what your account is allowed.');
  };

  rootsChanged(): void {
    this.open?.current?.rootsChanged();
  }

  revalidate(): void {
    if (this.open) this.open.revalidate();
    else void this.link.refresh();
  }

  reconnect(): Promise<void> {
    this.setStatus('connecting');
    return this.link.reconnect();
  }

  /** Ends the session, and keeps the lists. */
  restIfUnusedSince(time: number): void {
    const link = this.open;
    if (link?.isInUse) link.usedAt = Date.now();
    if (!link || link.usedAt >= time) return;
    this.open = undefined;
    this.leaving.add(link);
    const closed = link.close(false).finally(() => this.leaving.delete(link));
    this.server.runtime.inBackground("Closing a user's session with a server", closed);
  }

  /** Calls in flight may finish, unless `atOnce`. */
  async close(atOnce: boolean, keepsLists: boolean): Promise<void> {
    this.isClosed = true;
    if (!keepsLists) this.stored.discard();
    const links = [this.link, ...this.leaving];
    await Promise.all([this.stored.flush(), this.keeper?.close(), ...links.map((link) => link.close(atOnce))]);
  }

  private createLink(): Link {
    return new Link(this.server.runtime, this.connector, {
      owner: this.caller.user,
      isMain: true,
      baseline: this.baseline,
      findRootsClient: this.hooks.findRootsClient,
      listed: (kind, part) => {
        if (this.listing[kind]?.digest !== part.digest) {
          this.take(kind, part);
          this.stored.writeSoon(this.listing);
          this.hooks.listsChanged([kind]);
        }
        if (kind === 'tools') this.setStatus('ready');
      },
      failed: (error) => {
        this.hooks.failed(error);
        this.setStatus(error.code === 'upstream_unauthorized' ? 'unauthorized' : 'error', error);
      },
      waitsForUser: ({ code }) => code === 'upstream_unauthorized',
    });
  }

  private take(kind: ListKind, part: ListingPart): void {
    const { config, place } = this.server;
    this.listing = { ...this.listing, [kind]: part };
    this.offering = { ...this.offering, ...offer(serverGroupId(place.name), config, kind, part, this.baseline) };
  }

  private setStatus(status: GroupStatus, failure?: GatewayError): void {
    if (status === this.status && failure?.message === this.failure?.message) return;
    this.status = status;
    this.failure = failure;
    this.hooks.statusChanged();
  }
}
