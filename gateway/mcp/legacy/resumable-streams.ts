import { randomUUID } from 'node:crypto';
import type { EventStream } from '../../http/event-stream.js';
import type { Runtime } from '../../runtime.js';
import type { ResponseStream } from '../pending-response.js';

const RETRY_MS = 1000;
/** How long an answer waits for a client whose connection broke. */
const KEEP_ANSWER_MS = 5 * 60_000;

interface ResumableStream extends ResponseStream {
  readonly id: string;
  readonly sessionId: string;
  connections: number;
  answer?: { text: string; timer: NodeJS.Timeout };
}

/** Sends the empty event whose id the client resumes with. */
function sendPrimingEvent(stream: ResumableStream): void {
  stream.current.keepAlive(`id: ${stream.id}/${stream.connections++}\nretry: ${RETRY_MS}\ndata: `);
}

/**
 * In 2025-11-25 a broken connection does not end a call: the client reconnects with `Last-Event-ID`. It then gets the
 * call's later messages, and the answer even if that came while it was away.
 */
export class ResumableStreams {
  private readonly streams = new Map<string, ResumableStream>();
  private keptBytes = 0;

  constructor(private readonly runtime: Pick<Runtime, 'config'>) {}

  track(sessionId: string, current: EventStream): ResponseStream {
    const handleEnd = (answer?: string): void => this.keepIfUndelivered(stream, answer);
    const stream: ResumableStream = { id: randomUUID(), sessionId, current, connections: 0, handleEnd };
    this.streams.set(stream.id, stream);
    sendPrimingEvent(stream);
    return stream;
  }

  /** Undefined when the session has no such stream here, or has had its answer. */
  find(sessionId: string, lastEventId: string): ResumableStream | undefined {
    const stream = this.streams.get(lastEventId.split('/')[0] ?? '');
    return stream?.sessionId === sessionId ? stream : undefined;
  }

  resume(sessionId: string, lastEventId: string, open: () => EventStream): EventStream | undefined {
    const stream = this.find(sessionId, lastEventId);
    if (!stream) return undefined;
    stream.current.close();
    stream.current = open();
    sendPrimingEvent(stream);
    // If the new connection has broken already, the answer is kept for the next one.
    if (stream.answer && stream.current.isOpen) {
      stream.current.end('message', stream.answer.text);
      this.remove(stream);
    }
    return stream.current;
  }

  private keepIfUndelivered(stream: ResumableStream, text: string | undefined): void {
    // All kept answers together take no more memory than one may.
    const room = this.runtime.config.limits.resultBytes - this.keptBytes;
    if (text !== undefined && !stream.current.isOpen && text.length <= room) {
      this.keptBytes += text.length;
      stream.answer = { text, timer: setTimeout(() => this.remove(stream), KEEP_ANSWER_MS).unref() };
    } else this.remove(stream);
  }

  private remove({ id, answer }: ResumableStream): void {
    this.streams.delete(id);
    this.keptBytes -= answer?.text.length ?? 0;
    clearTimeout(answer?.timer);
  }
}
