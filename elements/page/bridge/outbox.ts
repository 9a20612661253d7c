import { PAGE_LIMITS, type PageMessage } from '../../../core/page-wire.js';
import { errorResult } from '../../../core/results.js';
import type { Transport } from '../../client/transport.js';
import { isPassing, retryDelay } from './retry-delay.js';

const PATH = 'page-messages';
const MAX_ATTEMPTS = 10;
/** A request that hangs holds up every answer behind it. Long enough to upload the largest result. */
const TIMEOUT_MS = 120_000;
/** A browser lets a closing page's requests finish if they hold 64 KiB in all. */
const FAREWELL_BYTES = 60_000;
const ENVELOPE_BYTES = 20;

interface Letter {
  readonly message: PageMessage;
  readonly bytes: number;
}

function weigh(message: PageMessage): Letter {
  return { message, bytes: new TextEncoder().encode(JSON.stringify(message)).length + 1 };
}

/**
 * What a tab has to tell the gateway, in order and one request at a time: a burst of answers then travels together,
 * and takes one of the browser's six connections.
 */
export class Outbox {
  /** Of one request. */
  maxBytes = Number.POSITIVE_INFINITY;
  readonly #transport: Transport;
  readonly #onRefusal?: (error: Error) => void;
  #waiting: Letter[] = [];
  #sending: Letter[] = [];

  constructor(transport: Transport, onRefusal?: (error: Error) => void) {
    this.#transport = transport;
    this.#onRefusal = onRefusal;
  }

  send(message: PageMessage): void {
    let letter = weigh(message);
    if ('progress' in message) {
      if (letter.bytes + ENVELOPE_BYTES > this.maxBytes) return;
      // When the gateway cannot keep up, only a call's latest progress matters.
      if (this.#waiting.length >= PAGE_LIMITS.messagesPerPost) {
        this.#waiting = this.#waiting.filter(({ message: old }) => !('progress' in old && old.call === message.call));
      }
    } else if ('result' in message && letter.bytes + ENVELOPE_BYTES > this.maxBytes) {
      const why = `The tool ran, but its result of ${letter.bytes} bytes is over the gateway's limit of ${this.maxBytes} (limits.requestBytes).`;
      letter = weigh({ call: message.call, result: errorResult(why) });
    }
    // Not at once, so that the answers to calls which came together go together.
    if (this.#waiting.push(letter) === 1) queueMicrotask(() => this.#flush());
  }

  /** Says that the tab has gone, with the answers that may not have arrived. Works while the page unloads. */
  sayGoodbye(tab: string): void {
    let room = Math.min(FAREWELL_BYTES, this.maxBytes - weigh({ left: tab }).bytes - ENVELOPE_BYTES);
    const messages: PageMessage[] = [];
    for (const { message, bytes } of [...this.#sending, ...this.#waiting]) {
      if (!('result' in message) || bytes > room) continue;
      room -= bytes;
      messages.push(message);
    }
    const body = { messages: [...messages, { left: tab }] };
    // If it is lost, the leader says it, or the stream's end does.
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
        if (status === 400 || status === 413) return this.#replace(messages, message);
        if (!isPassing(error) || failures >= MAX_ATTEMPTS) return this.#onRefusal?.(error as Error);
        await new Promise((resolve) => setTimeout(resolve, retryDelay(failures)));
      }
    }
  }

  /** Finds the message that the gateway or a proxy would not take, and tells its caller why. */
  async #replace(messages: PageMessage[], reason: string): Promise<void> {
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
