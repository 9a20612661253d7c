import { serverGroupId } from '../../../../core/groups.js';
import type { Caller } from '../../../../core/scopes.js';
import type { GroupStatus } from '../../../../core/wire.js';
import type { GatewayError } from '../../../kernel/errors.js';
import type { ListKind } from '../../../protocol/revisions.js';
import { Baseline, serverSourceKey } from '../../baseline.js';
import type { McpClient } from '../../source.js';
import { ServerConnection } from '../connection/server-connection.js';
import { Draining } from '../draining.js';
import { ListCache } from '../lists/list-cache.js';
import { StoredListing } from '../lists/stored-listing.js';
import { createRedactor } from '../redaction.js';
import { Connector } from '../session/connector.js';
import { CHECK_HEADERS_ADVICE } from '../transports/http-failures.js';
import type { AccountServer } from './account-server.js';
import { AuthenticatedSender } from './authenticated-sender.js';
import { type Credential, listingKey } from './records.js';
import { TokenRefresher } from './token-refresher.js';
import { fillUserHeaders } from './user-headers.js';

export interface AccountHooks {
  onListsChanged(kinds: readonly ListKind[]): void;
  onStatusChanged(): void;
  /** A call or a list failed. */
  onFailure(error: GatewayError): void;
  findRootsClient(): McpClient | undefined;
}

/** One user's connection, lists and status with a server, under one credential. A new credential gets a new one. */
export class Account {
  status: GroupStatus = 'connecting';
  failure?: GatewayError;
  readonly tokens: TokenRefresher | undefined;
  readonly lists: ListCache;
  private opened?: ServerConnection;
  private readonly draining: Draining;
  private readonly connector: Connector;

  /** There is no credential where configured headers alone say who the user is. */
  constructor(
    private readonly server: AccountServer,
    private readonly caller: Caller,
    credential: Credential | undefined,
    private readonly hooks: AccountHooks,
  ) {
    const { runtime, config, ref } = server;
    const headers = server.hasUserHeaders ? fillUserHeaders(config.headers, caller) : {};
    this.tokens = credential && new TokenRefresher(server, caller.user, credential);
    this.connector = new Connector(runtime, config, new AuthenticatedSender(server, headers, this.tokens));
    this.draining = new Draining(runtime);
    const identity = [config.url, ref.address, credential?.id, server.hasUserHeaders ? caller.org : undefined];
    const stored = new StoredListing(runtime, listingKey(ref, caller.user), identity);
    const source = serverSourceKey(ref.owner, ref.name, config, caller);
    // The user keeps one baseline across credentials, so that a server cannot reset it by ending a sign-in.
    const baseline = new Baseline(runtime, source, caller.user, config.onToolChange);
    this.lists = new ListCache(runtime, serverGroupId(ref.name), config, stored, baseline);
  }

  /** The user's own, whether or not the server keeps sessions. It is opened when it is needed. */
  get connection(): ServerConnection {
    this.opened ??= this.createConnection();
    return this.opened;
  }

  /** Loads what the server offered this account last time, and connects in the background. */
  async start(): Promise<void> {
    await this.lists.load();
    this.lists.trackFirstRead(this.connection.refresh());
  }

  /** Masks the config's secrets and this user's token in a server's message. */
  readonly redact = (text: string): string => {
    const { config } = this.server;
    const token = this.tokens?.credential.token;
    if (!token) return createRedactor(config)(text);
    const mask = createRedactor({ ...config, secrets: [...(config.secrets ?? []), token] });
    return mask(text).replace(CHECK_HEADERS_ADVICE, ' Check what your account is allowed.');
  };

  rootsChanged(): void {
    this.opened?.session?.rootsChanged();
  }

  revalidate(): void {
    if (this.opened) this.opened.revalidate();
    else void this.connection.refresh();
  }

  reconnect(): Promise<void> {
    this.setStatus('connecting');
    return this.connection.reconnect();
  }

  disconnectIdle(since: number): void {
    if (!this.opened?.isIdleSince(since)) return;
    this.draining.add(this.opened);
    this.opened = undefined;
  }

  async close(force: boolean): Promise<void> {
    await Promise.all([this.lists.close(), this.tokens?.close(), this.draining.closeAll(force, [this.connection])]);
  }

  private createConnection(): ServerConnection {
    return new ServerConnection(this.server.runtime, this.connector, {
      soleUser: this.caller.user,
      isMain: true,
      baseline: this.lists.baseline,
      findRootsClient: this.hooks.findRootsClient,
      onList: (kind, part) => {
        if (this.lists.update(kind, part)) this.hooks.onListsChanged([kind]);
        if (kind === 'tools') this.setStatus('ready');
      },
      onFailure: (error) => {
        this.hooks.onFailure(error);
        this.setStatus(error.code === 'upstream_unauthorized' ? 'unauthorized' : 'error', error);
      },
      needsSignIn: ({ code }) => code === 'upstream_unauthorized',
    });
  }

  private setStatus(status: GroupStatus, failure?: GatewayError): void {
    if (status === this.status && failure?.message === this.failure?.message) return;
    this.status = status;
    this.failure = failure;
    this.hooks.onStatusChanged();
  }
}
