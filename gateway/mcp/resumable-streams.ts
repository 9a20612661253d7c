import { randomUUID } from 'node:crypto';
import type { EventStream } from '../http/event-stream.js';
import type { Runtime } from '../runtime.js';
import type { CallStream } from './exchange.js';

const RETRY_MS = 1000;
/** How long an answer waits for a client whose connection broke. */
const KEEP_ANSWER_MS = 5 * 60_000;

interface Call {
  readonly sessionId: string;
  stream: EventStream;
  connections: number;
  answer?: { text: string; timer: NodeJS.Timeout };
}

/**
 * In 2025-11-25 a broken connection does not end a call: the client asks for the rest with `Last-Event-ID`. It then
 * gets what the call says from there on, and the answer even if that came in between.
 */
export class ResumableStreams {
  private readonly calls = new Map<string, Call>();
  private keptBytes = 0;

  constructor(private readonly runtime: Runtime) {}

  track(sessionId: string, stream: EventStream): CallStream {
    const id = randomUUID();
    const call: Call = { sessionId, stream, connections: 0 };
    this.calls.set(id, call);
    this.prime(id, call);
    return {
      get isOpen() {
        return call.stream.isOpen;
      },
      send: (event, text) => call.stream.send(event, text),
      offer: (event, text) => call.stream.offer(event, text),
      end: (_event, text) => this.answer(id, call, text),
      close: () => {
        call.stream.close();
        this.forget(id);
      },
    };
  }

  holds(sessionId: string, lastEventId: string): boolean {
    return this.calls.get(lastEventId.split('/')[0] ?? '')?.sessionId === sessionId;
  }

  /** Undefined when the session has no such call, or has had its answer. */
  resume(sessionId: string, lastEventId: string, open: () => EventStream): EventStream | undefined {
    const [id = ''] = lastEventId.split('/');
    const call = this.calls.get(id);
    if (call?.sessionId !== sessionId) return undefined;
    call.stream.close();
    call.stream = open();
    this.prime(id, call);
    // A stream that has broken already leaves the answer as it is kept.
    if (call.answer && call.stream.isOpen) this.answer(id, call, call.answer.text);
    return call.stream;
  }

  private prime(id: string, call: Call): void {
    call.stream.keepAlive(`id: ${id}/${call.connections++}\nretry: ${RETRY_MS}\ndata: `);
  }

  private answer(id: string, call: Call, text: string): void {
    // All kept answers together take no more memory than one may.
    const hasRoom = this.keptBytes + text.length <= this.runtime.config.limits.resultBytes;
    if (call.stream.isOpen || !hasRoom) {
      call.stream.end('message', text);
      this.forget(id);
      return;
    }
    this.keptBytes += text.length;
    call.answer = { text, timer: setTimeout(() => this.forget(id), KEEP_ANSWER_MS).unref() };
  }

  private forget(id: string): void {
    const answer = this.calls.get(id)?.answer;
    this.calls.delete(id);
    this.keptBytes -= answer?.text.length ?? 0;
    clearTimeout(answer?.timer);
  }
}
