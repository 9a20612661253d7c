const HEADERS = {
  'content-type': 'text/event-stream',
  'cache-control': 'no-cache, no-transform',
  // Tells nginx to pass each event on at once.
  'x-accel-buffering': 'no',
};
const BY_BYTES = { highWaterMark: 0, size: (chunk: Uint8Array): number => chunk.length };

/** A response of server-sent events, whose memory is bounded however slowly it is read. */
export class EventStream {
  /** How far a reader may fall behind. */
  maxBacklogBytes = 1024 * 1024;
  private readonly body: ReadableStream<Uint8Array>;
  private controller?: ReadableStreamDefaultController<Uint8Array>;
  private readonly closeListeners: (() => void)[] = [];

  /** `connection` is the one that carries it, where that is known. */
  constructor(private readonly connection?: { destroy(): void }) {
    this.body = new ReadableStream<Uint8Array>(
      {
        start: (controller) => {
          this.controller = controller;
        },
        cancel: () => this.finish(),
      },
      BY_BYTES,
    );
  }

  get isOpen(): boolean {
    return this.controller !== undefined;
  }

  get isBehind(): boolean {
    return (this.controller?.desiredSize ?? 0) < -this.maxBacklogBytes;
  }

  toResponse(headers?: Record<string, string>): Response {
    return new Response(this.body, { headers: { ...HEADERS, ...headers } });
  }

  onClose(listener: () => void): void {
    if (this.controller) this.closeListeners.push(listener);
    else listener();
  }

  /** `data` is one line. A reader that is too far behind is cut off: it reconnects and reloads. */
  send(event: string, data: string): void {
    if (this.isBehind) this.cut();
    else this.write(`event: ${event}\ndata: ${data}\n\n`);
  }

  /** For an event that may be lost, such as progress: it is skipped while the reader is behind. */
  offer(event: string, data: string): void {
    if (!this.isBehind) this.send(event, data);
  }

  /** Sends a last event, however far behind the reader is, and closes. */
  end(event: string, data: string): void {
    this.write(`event: ${event}\ndata: ${data}\n\n`);
    this.close();
  }

  /** Sends fields that make no event. With none, it is a comment that keeps proxies from closing the stream. */
  keepAlive(fields = ':'): void {
    if (!this.isBehind) this.write(`${fields}\n\n`);
  }

  close(): void {
    this.controller?.close();
    this.finish();
  }

  private cut(): void {
    // Hono's Node server prints a failed body's error, outside the gateway's log.
    if (this.connection) this.connection.destroy();
    else this.controller?.error(new Error('The reader of an event stream fell too far behind.'));
    this.finish();
  }

  private write(text: string): void {
    this.controller?.enqueue(Buffer.from(text));
  }

  private finish(): void {
    this.controller = undefined;
    for (const listener of this.closeListeners.splice(0)) listener();
  }
}
