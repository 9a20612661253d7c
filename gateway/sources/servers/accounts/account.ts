import { serverGroupId } from '../../../../core/groups.js';
import type { Caller } from '../../../../core/scopes.js';
import type { GroupStatus } from '../../../../core/wire.js';
import type { GatewayError } from '../../../kernel/errors.js';
import type { ListKind } from '../../../protocol/revisions.js';
import { Baseline, serverSourceKey } from '../../baseline.js';
import type { McpClient, Offering } from '../../source.js';
import { Connector } from '../connector.js';
import { KnownLists } from '../known-lists.js';
import { Link } from '../link.js';
import { createRedactor } from '../redaction.js';
import { placeOfListing, StoredListing } from '../stored-listing.js';
import { CHECK_HEADERS } from '../transports/http-failures.js';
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
  status: GroupStatus = 'connecting';
  failure?: GatewayError;
  readonly keeper: TokenKeeper | undefined;
  private readonly lists: KnownLists;
  private open?: Link;
  private readonly leaving = new Set<Link>();
  private readonly connector: Connector;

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
    const stored = new StoredListing(runtime, listingKey(place, caller.user), [...placeOfListing(config), ...variant]);
    const source = serverSourceKey(place.owner, place.name, config, caller);
    // The user's own, and the same for each credential, so that a server gains nothing by ending a sign-in.
    const baseline = new Baseline(runtime, source, caller.user, config.onToolChange);
    this.lists = new KnownLists(runtime, serverGroupId(place.name), config, stored, baseline);
  }

  /** The user's own, whether or not the server keeps sessions. It is opened when it is needed. */
  get link(): Link {
    this.open ??= this.createLink();
    return this.open;
  }

  get offering(): Offering {
    return this.lists.offering;
  }

  get firstListing(): Promise<unknown> | undefined {
    return this.lists.firstListing();
  }

  get warnings(): string[] {
    return this.lists.warnings.map(this.redact);
  }

  /** Loads what the server offered this account last time, and connects in the background. */
  async start(): Promise<void> {
    await this.lists.load();
    this.lists.expect(this.link.refresh());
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
    const links = [this.link, ...this.leaving];
    await Promise.all([this.lists.close(keepsLists), this.keeper?.close(), ...links.map((link) => link.close(atOnce))]);
  }

  private createLink(): Link {
    return new Link(this.server.runtime, this.connector, {
      owner: this.caller.user,
      isMain: true,
      baseline: this.lists.baseline,
      findRootsClient: this.hooks.findRootsClient,
      listed: (kind, part) => {
        if (this.lists.take(kind, part)) this.hooks.listsChanged([kind]);
        if (kind === 'tools') this.setStatus('ready');
      },
      failed: (error) => {
        this.hooks.failed(error);
        this.setStatus(error.code === 'upstream_unauthorized' ? 'unauthorized' : 'error', error);
      },
      waitsForUser: ({ code }) => code === 'upstream_unauthorized',
    });
  }

  private setStatus(status: GroupStatus, failure?: GatewayError): void {
    if (status === this.status && failure?.message === this.failure?.message) return;
    this.status = status;
    this.failure = failure;
    this.hooks.statusChanged();
  }
}
