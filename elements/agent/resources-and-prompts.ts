import type { JsonObject } from '../../core/json.js';
import { AgentError } from './agent-error.js';
import { Emitter } from './emitter.js';
import type { ListedItem } from './host-types.js';
import type { Connection } from './mcp/connection.js';
import type { RequestScope, Servers } from './servers.js';

/** The resources and prompts of both servers. Where both have the same URI or name, the page's wins. */
export class ResourcesAndPrompts {
  readonly #servers: Servers;
  readonly #changes = new Emitter<Record<string, undefined>>();
  readonly #subscribers = new Map<string, number>();

  constructor(servers: Servers) {
    this.#servers = servers;
  }

  async list(kind: 'resources' | 'prompts', { signal }: RequestScope): Promise<ListedItem[]> {
    const { page, gateway } = this.#servers;
    const [own, others] = await Promise.all(
      [page, gateway?.mcp].map((server) => server?.request(`${kind}/list`, {}, { signal })),
    );
    return [
      ...((own?.[kind] ?? []) as ListedItem[]).map((item) => ({ ...item, server: 'page' as const })),
      ...((others?.[kind] ?? []) as ListedItem[]).map((item) => ({ ...item, server: 'gateway' as const })),
    ];
  }

  async read(uri: string, { signal }: RequestScope): Promise<{ contents: JsonObject[] }> {
    const server = this.#serverFor(this.#servers.registry.resources.has(uri), `resource ${uri}`);
    return { contents: [], ...(await server.request('resources/read', { uri }, { signal })) };
  }

  async getPrompt(
    name: string,
    args: JsonObject | undefined,
    { signal }: RequestScope,
  ): Promise<{ messages: JsonObject[] }> {
    const server = this.#serverFor(this.#servers.registry.prompts.has(name), `prompt ${name}`);
    return { messages: [], ...(await server.request('prompts/get', { name, arguments: args }, { signal })) };
  }

  async subscribe(uri: string, onChange: () => void, { signal }: RequestScope): Promise<() => void> {
    const { page } = this.#servers;
    await page.request('resources/subscribe', { uri }, { signal });
    const count = (step: number): number => {
      const subscribers = (this.#subscribers.get(uri) ?? 0) + step;
      this.#subscribers.set(uri, subscribers);
      return subscribers;
    };
    count(1);
    let stop: (() => void) | undefined = this.#changes.on(uri, () => onChange());
    return () => {
      // It fails only once the host has closed.
      if (stop && count(-1) === 0) page.request('resources/unsubscribe', { uri }, { signal }).catch(() => {});
      stop?.();
      stop = undefined;
    };
  }

  notifySubscribers(uri: string): void {
    this.#changes.emit(uri, undefined);
  }

  #serverFor(isOwn: boolean, what: string): Connection {
    const server = isOwn ? this.#servers.page : this.#servers.gateway?.mcp;
    if (!server) throw new AgentError('not_found', `There is no ${what}.`);
    return server;
  }
}
