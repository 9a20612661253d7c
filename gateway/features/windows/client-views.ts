import type { Catalog } from '../../catalog/catalog.js';
import type { ClientOverlay, Inventory } from '../../catalog/inventory.js';
import type { View } from '../../catalog/view.js';
import type { Config } from '../../config/types.js';
import type { Runtime } from '../../runtime.js';
import { ConnectedClient, dependsOnClient } from '../../sources/connected-client.js';
import { CONFIG_OWNER } from '../../sources/owner.js';
import { ClientCopy } from '../../sources/servers/client-copy.js';
import type { ServerRegistry } from '../../sources/servers/server-registry.js';
import { ServerSource } from '../../sources/servers/server-source.js';
import type { Source } from '../../sources/source.js';
import { policyOfWindow } from './window-policy.js';

interface ClientState {
  readonly client: ConnectedClient;
  /** By the user's inventory, of which there is one for each set of roles. */
  readonly inventories: Map<Inventory, Inventory>;
  /** Set until its copies of the servers have been made. */
  loading?: Promise<void>;
  /** The view of its last request. */
  view?: View;
}

/** What each connected MCP client is offered: its project's servers, and its own copy of those that it does not share. */
export class ClientViews {
  private readonly byId = new Map<string, ClientState>();
  private checked?: { servers: Config['mcpServers']; areNeeded: boolean };

  constructor(
    private readonly runtime: Pick<Runtime, 'config'>,
    private readonly registry: ServerRegistry,
    private readonly catalog: Catalog,
  ) {
    catalog.events.on('clientChanged', (id) => this.noteChange(id));
    catalog.events.on('switchesChanged', (user) => this.stopWhatIsOff(user));
    catalog.events.on('sweep', (idleSince) => this.sweep(idleSince));
  }

  /** Whether any server of the config depends on the client. If none does, a client with no window needs no view. */
  get areNeeded(): boolean {
    const servers = this.runtime.config.mcpServers;
    if (this.checked?.servers !== servers) {
      this.checked = { servers, areNeeded: Object.values(servers).some(dependsOnClient) };
    }
    return this.checked.areNeeded;
  }

  /** Another user's client does not exist, as far as this user can tell. */
  find(id: string, user: string): ConnectedClient | undefined {
    const client = this.byId.get(id)?.client;
    return client?.user === user ? client : undefined;
  }

  findOrAdd(id: string, user: string): ConnectedClient {
    return this.find(id, user) ?? this.add(new ConnectedClient(id, user));
  }

  /** A user's requests that have no window and no session cannot be told apart, so they count as one client. */
  sessionlessOf(user: string): ConnectedClient {
    const id = `user:${user}`;
    return this.find(id, user) ?? this.add(new ConnectedClient(id, user, undefined, false));
  }

  add(client: ConnectedClient): ConnectedClient {
    const known: ClientState = { client, inventories: new Map() };
    this.byId.set(client.id, known);
    known.loading = this.registry.loadClient(client).then(() => {
      known.loading = undefined;
    });
    // After a failure, the client's next request starts the load again.
    known.loading.catch(() => this.remove(client.id));
    return client;
  }

  /** Ends the client's own processes and sessions. */
  remove(id: string): void {
    const known = this.byId.get(id);
    if (!known) return;
    this.byId.delete(id);
    this.registry.unloadClient(known.client);
    for (const inventory of known.inventories.values()) inventory.noteChange();
  }

  /** Synchronous except for a client's first request. */
  viewFor(client: ConnectedClient, view: View): View | Promise<View> {
    const known = this.byId.get(client.id);
    if (known?.loading) return known.loading.then(() => this.viewFor(client, view));
    client.usedAt = Date.now();
    const inventory = known?.inventories.get(view.inventory) ?? view.inventory.forClient(this.overlayFor(client));
    known?.inventories.set(view.inventory, inventory);
    const own = view.forClient(client, inventory);
    if (known) known.view = own;
    return own;
  }

  /** A server that has been switched off for a client gives up its process, as it would in the client itself. */
  private stopWhatIsOff(user: string): void {
    for (const { client, view } of this.byId.values()) {
      if (client.user !== user || !view) continue;
      for (const source of view.inventory.sources) {
        if (source instanceof ClientCopy && !view.isOn(source) && source.offering(user).tools.length > 0)
          source.stopProcess();
      }
    }
  }

  private noteChange(id: string): void {
    for (const inventory of this.byId.get(id)?.inventories.values() ?? []) inventory.noteChange();
  }

  /** Releases clients that have no window, no session in memory and no recent request. */
  private sweep(idleSince: number): void {
    for (const { client } of this.byId.values()) {
      if (client.window || client.usedAt >= idleSince || this.registry.isBusyFor(client)) continue;
      if (!this.catalog.hasOpenStream(client)) this.remove(client.id);
    }
  }

  private overlayFor(client: ConnectedClient): ClientOverlay {
    const { registry } = this;
    return {
      select(sources) {
        // The running servers, which during a reload are not yet those of the config.
        const ofConfig = registry.serversOf(CONFIG_OWNER);
        const configs = Object.fromEntries(ofConfig.map(({ name, config }) => [name, config]));
        const offered = new Set(client.choose(configs).map(([name]) => name));
        return sources.flatMap((source): Source | [] => {
          if (!(source instanceof ServerSource) || source.owner !== CONFIG_OWNER) return source;
          if (!offered.has(source.name)) return [];
          if (source.config.session !== 'client') return source;
          const copy = registry.copyFor(client, source.name);
          return copy && !copy.config.disabled ? copy : [];
        });
      },
      policyFor(sources) {
        const { rules } = client;
        if (rules.length === 0) return undefined;
        return policyOfWindow(rules, (group) => {
          const tools = sources.find(({ id }) => id === group)?.offering(client.user).tools ?? [];
          return tools.map(({ originalName }) => originalName);
        });
      },
      hasOwnNames: () => registry.serversOf(CONFIG_OWNER).some(({ config }) => config.project !== undefined),
    };
  }
}
