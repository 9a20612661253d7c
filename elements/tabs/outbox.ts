import { PAGE_LIMITS, type PageMessage } from '../../core/page-wire.js';
import { errorResult } from '../../core/results.js';
import type { Transport } from '../client/transport.js';
import { isTransient, retryDelay } from './retry-delay.js';

const PATH = 'page-messages';
const MAX_ATTEMPTS = 10;
/** A request that hangs holds up every answer behind it. Long enough to upload the largest result. */
const TIMEOUT_MS = 120_000;
/** A browser lets a closing page's requests finish if they hold 64 KiB in all. */
const KEEPALIVE_BYTES = 60_000;
const ENVELOPE_BYTES = 20;

interface SizedMessage {
  readonly message: PageMessage;
  readonly bytes: number;
}

function measure(message: PageMessage): SizedMessage {
  return { message, bytes: new TextEncoder().encode(JSON.stringify(message)).length + 1 };
}

/**
 * What a tab has to tell the gateway, in order and one request at a time: a burst of answers then travels together,
 * and takes one of the browser's six connections.
 */
export class Outbox {
  /** The size of the largest request that the gateway takes. */
  maxBytes = Number.POSITIVE_INFINITY;
  readonly #transport: Transport;
  readonly #onRefusal?: (error: Error) => void;
  #waiting: SizedMessage[] = [];
  #sending: SizedMessage[] = [];

  constructor(transport: Transport, onRefusal?: (error: Error) => void) {
    this.#transport = transport;
    this.#onRefusal = onRefusal;
  }

  send(message: PageMessage): void {
    let sized = measure(message);
    if ('progress' in message) {
      if (sized.bytes + ENVELOPE_BYTES > this.maxBytes) return;
      // When the gateway cannot keep up, only a call's latest progress matters.
      if (this.#waiting.length >= PAGE_LIMITS.messagesPerPost) {
        this.#waiting = this.#waiting.filter(({ message: old }) => !('progress' in old && old.call === message.call));
      }
    } else if ('result' in message && sized.bytes + ENVELOPE_BYTES > this.maxBytes) {
      const why = `The tool ran, but its result of ${sized.bytes} bytes is over the gateway's limit of ${this.maxBytes} (limits.requestBytes).`;
      sized = measure({ call: message.call, result: errorResult(why) });
    }
    // Not at once, so that the answers to calls which came together go together.
    if (this.#waiting.push(sized) === 1) queueMicrotask(() => this.#flush());
  }

  /** Says that the tab has gone, with the answers that may not have arrived. Works while the page unloads. */
  sendFinal(tab: string): void {
    let room = Math.min(KEEPALIVE_BYTES, this.maxBytes - measure({ left: tab }).bytes - ENVELOPE_BYTES);
    const messages: PageMessage[] = [];
    for (const { message, bytes } of [...this.#sending, ...this.#waiting]) {
      if (!('result' in message) || bytes > room) continue;
      room -= bytes;
      messages.push(message);
    }
    const body = { messages: [...messages, { left: tab }] };
    // If it is lost, the gateway learns it from the leader, or when the stream ends.
    this.#transport.send(PATH, { method: 'POST', body, keepalive: true }).catch(() => {});
  }

  async #flush(): Promise<void> {
    while (this.#sending.length === 0 && this.#waiting.length > 0) {
      let total = ENVELOPE_BYTES;
      const end = this.#waiting.findIndex(({ bytes }, index) => {
        total += bytes;
        return index > 0 && (total > this.maxBytes || index >= PAGE_LIMITS.messagesPerPost);
      });
      this.#sending = this.#waiting.splice(0, end < 0 ? this.#waiting.length : end);
      await this.#post(this.#sending.map(({ message }) => message));
      this.#sending = [];
    }
  }

  async #post(messages: PageMessage[]): Promise<void> {
    for (let failures = 0; ; failures++) {
      try {
        await this.#transport.send(PATH, {
          method: 'POST',
          body: { messages },
          signal: AbortSignal.timeout(TIMEOUT_MS),
        });
        return;
      } catch (error) {
        const { status, message } = error as Error & { status?: number };
        if (status === 400 || status === 413) return this.#reportRefused(messages, message);
        if (!isTransient(error) || failures >= MAX_ATTEMPTS) return this.#onRefusal?.(error as Error);
        await new Promise((resolve) => setTimeout(resolve, retryDelay(failures)));
      }
    }
  }

  /** Finds the message that the gateway or a proxy would not take, and tells its caller why. */
  async #reportRefused(messages: PageMessage[], reason: string): Promise<void> {
    const [only] = messages;
    if (messages.length > 1) for (const message of messages) await this.#post([message]);
    else if (only && 'result' in only) {
      const result = errorResult(`The tool ran, but its result was refused: ${reason}`);
      await this.#transport
        .send(PATH, { method: 'POST', body: { messages: [{ ...only, result }] } })
        .catch(this.#onRefusal);
    }
  }
}
