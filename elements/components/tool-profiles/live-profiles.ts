import type { ProfileList } from '../../../core/profile-wire.js';
import { Semaphore } from '../../../core/queue.js';
import type { Client } from '../../client/create-client.js';

const READ_TIMEOUT_MS = 20_000;

/** One user's profiles as last read. It belongs to one client, and is replaced when the user changes. */
export class LiveProfiles {
  list?: ProfileList;
  failure?: Error;
  /** What the user has chosen and the gateway has not confirmed yet. Empty for the unnamed switches. */
  wanted?: string;

  readonly client: Client;
  readonly #changed: () => void;
  /** One request at a time, so that quick choices arrive in order, and no old list replaces a new one. */
  readonly #requests = new Semaphore(1);
  #isReadWaiting = false;

  constructor(client: Client, changed: () => void) {
    this.client = client;
    this.#changed = changed;
  }

  read(): void {
    if (this.#isReadWaiting) return;
    this.#isReadWaiting = true;
    void this.#requests.run(() => {
      this.#isReadWaiting = false;
      return this.#load();
    });
  }

  /** The list is read again whether or not the change was taken. */
  write(change: (client: Client) => Promise<unknown>): Promise<unknown> {
    return this.#requests.run(() => change(this.client).finally(() => this.#load()));
  }

  async activate(name: string): Promise<void> {
    this.wanted = name;
    try {
      await this.write((client) => client.activateProfile(name || null));
    } finally {
      if (this.wanted === name) this.wanted = undefined;
      this.#changed();
    }
  }

  async #load(): Promise<void> {
    try {
      this.list = await this.client.listProfiles({ signal: AbortSignal.timeout(READ_TIMEOUT_MS) });
      this.failure = undefined;
    } catch (error) {
      this.failure = error as Error;
    }
    this.#changed();
  }
}
