import type { ToolResult } from 'toolbay/client';
import type { Call } from '../calls.js';
import { Peer } from '../peer.js';

const TIMEOUT_MS = 30_000;

/** The extension's end of the viewer's page. */
export class PageLink {
  readonly #peer: Peer;
  readonly #loaded: Promise<void>;
  readonly #closing = new AbortController();

  constructor(
    post: (message: unknown) => void,
    private readonly timeoutMs = TIMEOUT_MS,
  ) {
    let onLoaded: () => void;
    this.#loaded = new Promise((resolve) => {
      onLoaded = resolve;
    });
    this.#peer = new Peer(post, {
      loaded: () => {
        // Moving a panel to another window loads its page again.
        this.#peer.rejectPending(new Error('The page was loaded again during the call. Read it to see where it is.'));
        onLoaded();
      },
    });
  }

  receive(message: unknown): void {
    this.#peer.receive(message);
  }

  /** Resolves when the page can take calls. */
  whenLoaded(signal: AbortSignal): Promise<void> {
    return this.#withTimeout(signal, () => this.#loaded);
  }

  async call(call: Call, signal: AbortSignal): Promise<ToolResult> {
    await this.whenLoaded(signal);
    return this.#withTimeout(signal, (limited) => this.#peer.request('call', call, limited));
  }

  close(): void {
    this.#peer.rejectPending(new Error('The viewer was closed during the call.'));
    this.#closing.abort(new Error('The viewer was closed during the call.'));
  }

  async #withTimeout<T>(caller: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const clock = new AbortController();
    const late = `The viewer's page did not answer in ${this.timeoutMs / 1000} seconds. Close it and open it again.`;
    const timer = setTimeout(() => clock.abort(new Error(late)), this.timeoutMs);
    const signal = AbortSignal.any([caller, clock.signal, this.#closing.signal]);
    try {
      signal.throwIfAborted();
      return await new Promise((resolve, reject) => {
        signal.addEventListener('abort', () => reject(signal.reason));
        work(signal).then(resolve, reject);
      });
    } finally {
      clearTimeout(timer);
    }
  }
}
