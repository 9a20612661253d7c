import { isDeepStrictEqual } from 'node:util';
import type { ServerConfig } from '../../config/types.js';
import { MESSAGES_MISSED } from '../../kernel/bus.js';
import { LIST_KINDS } from '../../protocol/revisions.js';
import type { Runtime } from '../../runtime.js';
import { rereadEach } from '../../store/rereading.js';
import { USER_CHANGED } from '../../store/topics.js';
import type { ConnectedClient } from '../connected-client.js';
import { CONFIG_OWNER, EVERYONE, type Owner, userOwner } from '../owner.js';
import type { SourceProvider } from '../provider.js';
import type { McpClient, SourceEvents } from '../source.js';
import { ClientCopy } from './client-copy.js';
import { ServerSource } from './server-source.js';
import { CREDENTIAL_CHANGED, SERVERS_CHANGED } from './topics.js';
import { HttpClient } from './transports/http-client.js';

const FORBIDDEN = 'Your administrator does not let you have servers of your own.';

/** One owner's running servers, or those of the config that one client has to itself. */
interface Shelf {
  readonly key: string;
  readonly client?: ConnectedClient;
  readonly owner: Owner;
  servers: ReadonlyMap<string, ServerSource>;
  /** The policy forbids its user to have servers. They are listed, so that they can be removed, but do not run. */
  isForbidden: boolean;
  /** Loads run one after another, so that the last change wins. */
  loaded: Promise<void>;
}

const keyOfClient = ({ id }: ConnectedClient): string => `client:${id}`;

/** Every running server. A user's or an org's servers run only while someone who sees them is about. */
export class ServerRegistry implements SourceProvider {
  readonly kind = 'mcp';
  /** Set by the MCP endpoint, which knows who is connected. */
  findRootsClient: (user: string) => McpClient | undefined = () => undefined;
  private readonly shelves = new Map<string, Shelf>();
  private readonly leaving = new Set<ServerSource>();
  private readonly openClient = new HttpClient(false);
  private readonly guardedClient = new HttpClient(true);
  private isClosed = false;

  constructor(
    private readonly runtime: Runtime,
    private readonly events: SourceEvents,
  ) {
    runtime.bus.subscribe(SERVERS_CHANGED, async ({ owner, reconnect }) => {
      const shelf = this.shelves.get(owner);
      if (reconnect !== undefined) void shelf?.servers.get(reconnect)?.reconnect();
      else if (shelf) await this.reload(shelf);
    });
    runtime.bus.subscribe(CREDENTIAL_CHANGED, async ({ user, server: key }) => {
      const [owner, name] = JSON.parse(key) as [string, string];
      const shelf = this.shelves.get(owner);
      // One that is only starting may have read the store too early.
      await shelf?.loaded.catch(() => {});
      const server = shelf?.servers.get(name);
      for (const each of server ? [server, ...server.copies] : []) {
        each.accounts?.reload(user);
        await each.findAccounts();
      }
    });
    runtime.bus.subscribe(USER_CHANGED, async ({ user }) => {
      for (const { servers } of this.shelves.values())
        for (const { accounts } of servers.values()) accounts?.reload(user);
      const shelf = this.shelves.get(userOwner(user).key);
      if (shelf) await this.reload(shelf);
    });
    runtime.bus.subscribe(MESSAGES_MISSED, () =>
      rereadEach(this.shelves.values(), async (shelf) => {
        // One that was let go of meanwhile must not start its servers again.
        if (this.shelves.get(shelf.key) !== shelf) return;
        await this.reload(shelf);
        for (const server of shelf.servers.values()) {
          server.accounts?.markStale();
          await server.findAccounts();
        }
      }),
    );
  }

  /** Whether servers added through the API may reach public addresses only. */
  get guardsAddresses(): boolean {
    return !this.runtime.config.local && !this.runtime.config.allowPrivateAddresses;
  }

  /** The client for all that a server of this owner leads to. */
  clientFor(owner: string): HttpClient {
    return owner !== CONFIG_OWNER.key && this.guardsAddresses ? this.guardedClient : this.openClient;
  }

  async start(): Promise<void> {
    await Promise.all([this.load(CONFIG_OWNER), this.load(EVERYONE)]);
  }

  /** Starts an owner's servers, unless they are running. */
  load(owner: Owner, isForbidden = false): Promise<void> {
    const running = this.shelves.get(owner.key);
    if (running) return running.loaded.catch(() => this.reload(running));
    const shelf: Shelf = { key: owner.key, owner, isForbidden, servers: new Map(), loaded: Promise.resolve() };
    this.shelves.set(owner.key, shelf);
    return this.reload(shelf);
  }

  /** Makes a client's own copies of the servers that have `"session": "client"`. It starts no process. */
  loadClient(client: ConnectedClient): Promise<void> {
    const key = keyOfClient(client);
    const shelf: Shelf = {
      key,
      client,
      owner: CONFIG_OWNER,
      isForbidden: false,
      servers: new Map(),
      loaded: Promise.resolve(),
    };
    this.shelves.set(key, shelf);
    return this.reload(shelf);
  }

  /** Its calls in flight are cut off, as they would be if it had started the servers itself. */
  unloadClient(client: ConnectedClient): void {
    const shelf = this.shelves.get(keyOfClient(client));
    this.shelves.delete(keyOfClient(client));
    for (const server of shelf?.servers.values() ?? []) this.stop(server, { atOnce: true });
  }

  isBusyFor(client: ConnectedClient): boolean {
    return [...(this.shelves.get(keyOfClient(client))?.servers.values() ?? [])].some(({ isInUse }) => isInUse);
  }

  copyFor(client: ConnectedClient, name: string): ServerSource | undefined {
    return this.shelves.get(keyOfClient(client))?.servers.get(name);
  }

  /** Stops or starts a user's own servers, as the policy has come to forbid or allow them. */
  async setForbidden(user: string, isForbidden: boolean): Promise<void> {
    const shelf = this.shelves.get(userOwner(user).key);
    if (!shelf || shelf.isForbidden === isForbidden) return;
    shelf.isForbidden = isForbidden;
    await this.reload(shelf);
  }

  /** Brings the config's servers in line with the config, touching only those that changed. */
  async reloadConfig(): Promise<void> {
    await this.reload(this.shelves.get(CONFIG_OWNER.key) as Shelf);
    await Promise.all([...this.shelves.values()].map((shelf) => shelf.client && this.reload(shelf)));
  }

  sourcesOf(owner: Owner): ServerSource[] {
    return this.serversOf(owner).filter(({ config }) => !config.disabled);
  }

  /** Disabled ones too. */
  serversOf(owner: Owner): ServerSource[] {
    return [...(this.shelves.get(owner.key)?.servers.values() ?? [])];
  }

  /** Stops the servers of users and orgs that are not in `present`, and closes users' idle sessions. */
  sweep(present: ReadonlySet<string>): void {
    const idleSince = Date.now() - this.runtime.config.limits.upstreamIdleMs;
    for (const [key, { owner, servers }] of this.shelves) {
      const isNeeded = owner === CONFIG_OWNER || owner === EVERYONE || present.has(key);
      if (!isNeeded) this.shelves.delete(key);
      for (const server of servers.values()) {
        server.accounts?.sweep(present, idleSince);
        if (isNeeded) server.stopWhatIsUnusedSince(idleSince);
        else this.stop(server);
      }
    }
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.allSettled([...this.shelves.values()].map(({ loaded }) => loaded));
    const running = [...this.shelves.values()].flatMap(({ servers }) => [...servers.values()]);
    await Promise.allSettled([...running, ...this.leaving].map((server) => server.close(true)));
    this.openClient.close();
    this.guardedClient.close();
  }

  private reload(shelf: Shelf): Promise<void> {
    const run = (): Promise<void> => this.reconcile(shelf);
    shelf.loaded = shelf.loaded.then(run, run);
    return shelf.loaded;
  }

  private async configsOf({ owner, isForbidden, client }: Shelf): Promise<[string, ServerConfig][]> {
    if (client) return this.configsOfClient(client);
    if (owner === CONFIG_OWNER) return Object.entries(this.runtime.config.mcpServers);
    const stored = await this.runtime.store.servers.list(owner.key);
    return stored.map(({ id, config }) => [id, isForbidden ? { ...config, problem: FORBIDDEN } : config]);
  }

  private async configsOfClient(client: ConnectedClient): Promise<[string, ServerConfig][]> {
    const { readWindowSetup, config } = this.runtime;
    const { servers = config.mcpServers, rules = [] } =
      (client.window && (await readWindowSetup?.(client.window))) ?? {};
    if (!isDeepStrictEqual(rules, client.rules)) {
      client.rules = rules;
      this.eventsFor(client).listsChanged(CONFIG_OWNER, LIST_KINDS);
    }
    return client.choose(servers).filter(([name, { session }]) => session === 'client' && this.commonOf(name));
  }

  private async reconcile(shelf: Shelf): Promise<void> {
    const { owner, client, servers: before } = shelf;
    const configs = await this.configsOf(shelf);
    if (this.isClosed) return;
    const after = new Map<string, ServerSource>();
    for (const [name, config] of configs) {
      const running = before.get(name);
      const isStale = running instanceof ClientCopy && running.common !== this.commonOf(name);
      const isSame = running && !isStale && isDeepStrictEqual(running.config, config);
      after.set(name, isSame ? running : this.create(name, config, shelf));
    }
    const gone = [...before.values()].filter((server) => after.get(server.name) !== server);
    const fresh = [...after.values()].filter((server) => before.get(server.name) !== server);
    // The old servers answer until the new ones have taken their place, and go on if that fails.
    const failure = (await Promise.allSettled(fresh.map((server) => server.start()))).find(
      (outcome) => outcome.status === 'rejected',
    );
    if (failure || this.shelves.get(shelf.key) !== shelf) {
      for (const server of fresh) this.stop(server);
      if (failure) throw failure.reason;
      return;
    }
    shelf.servers = after;
    for (const server of gone) this.stop(server, { forget: !client && !after.has(server.name) });
    if (gone.length + fresh.length > 0) this.eventsFor(client).listsChanged(owner, LIST_KINDS);
  }

  private commonOf(name: string): ServerSource | undefined {
    return this.shelves.get(CONFIG_OWNER.key)?.servers.get(name);
  }

  /** What changes in a client's own copy concerns that client alone. */
  private eventsFor(client: ConnectedClient | undefined): SourceEvents {
    const { events } = this;
    if (!client) return events;
    return {
      listsChanged: (_, kinds) => events.listsChanged({ user: client.user, client: client.id }, kinds),
      statusChanged: () => {},
    };
  }

  private create(name: string, config: ServerConfig, { owner, client }: Shelf): ServerSource {
    const surroundings = {
      runtime: this.runtime,
      events: this.eventsFor(client),
      client: this.clientFor(owner.key),
      findRootsClient: (user: string) => (client ? client.findRootsClient() : this.findRootsClient(user)),
    };
    const common = client && this.commonOf(name);
    return common
      ? new ClientCopy(common, config, client, surroundings)
      : new ServerSource(name, config, owner, surroundings);
  }

  private stop(server: ServerSource, { forget = false, atOnce = false } = {}): void {
    const { runtime } = this;
    this.leaving.add(server);
    runtime.inBackground(
      'Stopping a server',
      server.close(atOnce).finally(() => this.leaving.delete(server)),
    );
    if (forget) runtime.inBackground("Forgetting a server's lists", runtime.store.listings.remove(server.storeKey));
  }
}
