import type { Approval, Decision } from '../../../core/approval-wire.js';
import type { Client } from '../../client/create-client.js';
import type { EventHandlers, Subscription } from '../../client/event-stream.js';
import type { GatewayStore } from '../../state/gateway-store.js';
import type { ToolStore } from '../../state/tool-store.js';
import { isTransient, retryDelay } from '../../tabs/retry-delay.js';
import { SharedStream } from '../../tabs/shared-stream.js';

const HIDDEN_GRACE_MS = 5000;
/** Also how often an expired call is asked about, when this clock runs ahead of the gateway's. */
const SHORTEST_RELOAD_MS = 2000;
const LONGEST_RELOAD_MS = 60_000;

/** One user's waiting calls, kept current. A hidden page stops listening, so that the gateway asks elsewhere. */
export class WaitingCalls {
  /** Oldest first. Undefined until they have loaded. */
  approvals?: Approval[];
  /** Why they could not be loaded. */
  failure?: Error;
  /** The one id that is of interest. Once that call has ended, nothing is shown, so the listening ends too. */
  readonly only?: string;

  readonly #store: ToolStore;
  readonly #client: Client;
  readonly #onChange: () => void;
  readonly #listening = new AbortController();
  /** A list that was already on its way must not bring these back. */
  readonly #ended = new Set<string>();
  #stream?: Subscription;
  #isLoading = false;
  #isStale = false;
  #isPaused = false;
  #failures = 0;
  #reloadTimer?: ReturnType<typeof setTimeout>;
  #pauseTimer?: ReturnType<typeof setTimeout>;

  constructor(store: ToolStore, client: Client, onChange: () => void, only?: string) {
    this.only = only;
    this.#store = store;
    this.#client = client;
    this.#onChange = onChange;
    document.addEventListener('visibilitychange', () => this.#handleVisibilityChange(), this.#listening);
    this.#isPaused = true;
    this.#handleVisibilityChange();
  }

  async answer(id: string, decision: Decision): Promise<void> {
    try {
      await this.#client.answerApproval(id, decision);
      this.#drop(id);
    } finally {
      void this.#load();
    }
  }

  close(): void {
    this.#listening.abort();
    this.#pause();
  }

  #handleVisibilityChange(): void {
    clearTimeout(this.#pauseTimer);
    if (document.hidden) this.#pauseTimer = setTimeout(() => this.#pause(), HIDDEN_GRACE_MS);
    else if (this.#isPaused) {
      this.#isPaused = false;
      void this.#load();
    }
  }

  #pause(): void {
    this.#isPaused = true;
    clearTimeout(this.#pauseTimer);
    clearTimeout(this.#reloadTimer);
    this.#stream?.close();
    this.#stream = undefined;
  }

  #drop(id: string): void {
    if (this.#isLoading) this.#ended.add(id);
    this.approvals = this.approvals?.filter((approval) => approval.id !== id);
    this.#changed();
  }

  #changed(): void {
    if (this.only && this.approvals?.length === 0) this.close();
    this.#onChange();
  }

  /** Only once a list has loaded: a page without the scope has no use for a stream. */
  #listen(): Subscription {
    const handlers: EventHandlers = {
      open: () => this.#load(),
      approval: ({ id, status }) => (status === 'pending' ? this.#load() : this.#drop(id)),
    };
    const store = this.#store;
    return 'adopt' in store ? new SharedStream(store as GatewayStore, handlers) : store.subscribe(handlers);
  }

  async #load(): Promise<void> {
    this.#isStale = true;
    if (this.#isLoading) return;
    this.#isLoading = true;
    while (this.#isStale && !this.#isPaused) {
      this.#isStale = false;
      clearTimeout(this.#reloadTimer);
      const againInMs = await this.#read();
      if (this.#isPaused) break;
      if (againInMs !== undefined) this.#reloadTimer = setTimeout(() => this.#load(), againInMs);
      this.#changed();
      if (!this.failure && !this.#isPaused) this.#stream ??= this.#listen();
    }
    this.#ended.clear();
    this.#isLoading = false;
  }

  /** Resolves to when to read again. No event tells of a call that expires with nothing waiting for it. */
  async #read(): Promise<number | undefined> {
    try {
      const listed = await this.#client.listApprovals({ signal: this.#listening.signal });
      const known = new Map(this.approvals?.map((approval) => [approval.id, approval]));
      const isShown = ({ id }: Approval): boolean => !this.#ended.has(id) && id === (this.only ?? id);
      this.approvals = listed.filter(isShown).map((each) => known.get(each.id) ?? each);
      this.failure = undefined;
      this.#failures = 0;
      const ends = listed.flatMap(({ expiresAt }) => (expiresAt ? Date.parse(expiresAt) - Date.now() : []));
      return ends.length > 0 ? Math.max(SHORTEST_RELOAD_MS, Math.min(LONGEST_RELOAD_MS, ...ends)) : undefined;
    } catch (error) {
      this.failure = error as Error;
      if (!isTransient(error)) this.approvals = undefined;
      return (error as { code?: string }).code === 'missing_scope' ? undefined : retryDelay(this.#failures++);
    }
  }
}
