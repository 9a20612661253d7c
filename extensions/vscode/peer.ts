// Requests and answers over `postMessage`, in either direction between the extension and a webview.

/** A method's last argument is aborted when the other side cancels. */
export type Methods = Record<string, (argument: never, signal: AbortSignal) => unknown>;

/** What is left of an error after `postMessage`. The picker reads `status` and `code`. */
export interface Failure {
  name: string;
  message: string;
  status?: number;
  code?: string;
}

type Message = { id: string } & (
  | { toolbay: 'ask'; method: string; argument: unknown }
  | { toolbay: 'cancel' }
  | { toolbay: 'answer'; value?: unknown; failure?: Failure }
);

export function toFailure(error: unknown): Failure {
  const { name = 'Error', message = String(error), status, code } = Object(error) as Partial<Failure>;
  return { name, message, status, code };
}

export const toError = (failure: Failure): Error => Object.assign(new Error(), failure);

export class Peer {
  readonly #waiting = new Map<string, { resolve(value: unknown): void; reject(error: unknown): void }>();
  readonly #running = new Map<string, AbortController>();

  constructor(
    private readonly post: (message: unknown) => void,
    private readonly methods: Methods,
  ) {}

  async request<Answer>(method: string, argument?: unknown, signal?: AbortSignal): Promise<Answer> {
    signal?.throwIfAborted();
    // Random, because a counter restarts when the page reloads, and an old response could then match a new request.
    const id = crypto.randomUUID();
    const cancel = (): void => {
      this.#waiting.get(id)?.reject(signal?.reason);
      this.#send({ toolbay: 'cancel', id });
    };
    signal?.addEventListener('abort', cancel);
    try {
      return (await new Promise((resolve, reject) => {
        this.#waiting.set(id, { resolve, reject });
        this.#send({ toolbay: 'ask', id, method, argument });
      })) as Answer;
    } finally {
      this.#waiting.delete(id);
      signal?.removeEventListener('abort', cancel);
    }
  }

  /** Sends a request and ignores its response. */
  notify(method: string, argument?: unknown): void {
    this.request(method, argument).catch(() => {});
  }

  /** Ignores messages that are not a peer's: a page may post its own. */
  receive(data: unknown): void {
    const message = Object(data) as Message;
    if (message.toolbay === 'ask') void this.#handleRequest(message.id, message.method, message.argument);
    else if (message.toolbay === 'cancel') this.#running.get(message.id)?.abort();
    else if (message.toolbay === 'answer') {
      const waiting = this.#waiting.get(message.id);
      if (message.failure) waiting?.reject(toError(message.failure));
      else waiting?.resolve(message.value);
    }
  }

  /** For when the other side has gone, and will not answer. */
  rejectPending(reason: Error): void {
    for (const { reject } of this.#waiting.values()) reject(reason);
  }

  async #handleRequest(id: string, method: string, argument: unknown): Promise<void> {
    const running = new AbortController();
    this.#running.set(id, running);
    try {
      if (!Object.hasOwn(this.methods, method)) throw new Error(`There is no method "${method}".`);
      this.#send({ toolbay: 'answer', id, value: await this.methods[method]?.(argument as never, running.signal) });
    } catch (error) {
      this.#send({ toolbay: 'answer', id, failure: toFailure(error) });
    } finally {
      this.#running.delete(id);
    }
  }

  #send(message: Message): void {
    this.post(message);
  }
}
