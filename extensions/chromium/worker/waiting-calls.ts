import type { Client } from 'toolbay/client';

/** Counts the user's calls that wait for approval. */
export class WaitingCalls {
  readonly #client: Client;
  readonly #onCount: (calls: number) => void;
  #asking?: AbortController;
  #count = 0;

  constructor(client: Client, onCount: (calls: number) => void) {
    this.#client = client;
    this.#onCount = onCount;
  }

  async count(): Promise<void> {
    this.stop();
    this.#asking = new AbortController();
    const { signal } = this.#asking;
    // A token without the scope "approve" has none to answer.
    const calls = await this.#client.listApprovals({ signal }).catch(() => []);
    if (signal.aborted) return;
    this.#count = calls.length;
    this.#onCount(calls.length);
  }

  /** An approval whose caller has gone runs out with no event. */
  dropExpired(): void {
    if (this.#count > 0) void this.count();
  }

  stop(): void {
    this.#asking?.abort();
  }
}
