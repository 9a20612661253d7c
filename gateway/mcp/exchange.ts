import type { Context } from 'hono';
import { publicUrlOf } from '../auth/public-url.js';
import type { EventStream } from '../http/event-stream.js';
import type { Encoded } from './answers.js';
import type { Services } from './services.js';

/** A way of getting a message to a client. Both return whether there was one. */
export interface Outlet {
  send(text: string): boolean;
  /** For a message that may be skipped when the client is not keeping up. */
  offer(text: string): boolean;
  gatewayUrl?(): string;
}

export type CallStream = Pick<EventStream, 'isOpen' | 'send' | 'offer' | 'end' | 'close'>;

const JSON_HEADERS = { 'content-type': 'application/json' };

export function jsonResponse(text: Encoded, status = 200, headers?: Record<string, string>): Response {
  return new Response(text, { status, headers: headers ? { ...JSON_HEADERS, ...headers } : JSON_HEADERS });
}

/**
 * One POST's response. It is plain JSON, which is cheapest, unless something must be said before the answer or the
 * answer takes so long that a proxy might give up. Then it becomes a stream.
 */
export class Exchange implements Outlet {
  readonly response: Promise<Response>;
  private respond!: (response: Response) => void;
  private stream?: CallStream;
  private isOver = false;
  private readonly timer: NodeJS.Timeout;

  constructor(
    private readonly c: Context,
    private readonly services: Services,
    private readonly makeResumable?: (stream: EventStream) => CallStream,
  ) {
    this.response = new Promise((resolve) => {
      this.respond = resolve;
    });
    this.timer = setTimeout(() => this.openStream(), services.runtime.config.limits.heartbeatMs);
  }

  send(text: string): boolean {
    this.openStream()?.send('message', text);
    return this.stream?.isOpen === true;
  }

  offer(text: string): boolean {
    this.openStream()?.offer('message', text);
    return this.stream?.isOpen === true;
  }

  gatewayUrl(): string {
    return publicUrlOf(this.c, this.services.runtime.config);
  }

  finish(text: Encoded, status?: number, headers?: Record<string, string>): void {
    if (this.isOver) return;
    this.isOver = true;
    clearTimeout(this.timer);
    if (this.stream) this.stream.end('message', text.toString());
    else this.respond(jsonResponse(text, status, headers));
  }

  /** On a stream, each answer is an event of its own. */
  finishBatch(texts: readonly string[]): void {
    this.finish(this.stream ? texts.join('\n\nevent: message\ndata: ') : `[${texts.join(',')}]`);
  }

  /** Ends with no answer, as a cancelled request does. */
  abandon(): void {
    this.openStream()?.close();
    this.isOver = true;
    clearTimeout(this.timer);
    this.respond(new Response(null, { status: 202 }));
  }

  private openStream(): CallStream | undefined {
    if (!this.stream && !this.isOver && /text\/event-stream|\*\/\*/.test(this.c.req.header('accept') ?? '')) {
      const stream = this.services.streams.openForCall(this.c);
      this.stream = this.makeResumable?.(stream) ?? stream;
      this.respond(stream.toResponse());
    }
    return this.stream;
  }
}
