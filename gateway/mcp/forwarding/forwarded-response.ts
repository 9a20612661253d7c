import { problemResponse } from '../../http/problem.js';
import { GatewayError } from '../../kernel/errors.js';
import type { ResponsePart } from './topics.js';

/** The code is not `unavailable`, which promises that nothing ran. */
export function replicaLost(): GatewayError {
  return new GatewayError('upstream_failed', 'The replica of the gateway that was answering this request was lost.');
}

/** A response that is put together from the parts that another replica sends. */
export class ForwardedResponse {
  isClaimed = false;
  private resolve!: (response: Response) => void;
  private resolveEnded!: () => void;
  private body?: ReadableStreamDefaultController<Uint8Array>;
  readonly promise = new Promise<Response>((resolve) => {
    this.resolve = resolve;
  });
  readonly ended = new Promise<void>((resolve) => {
    this.resolveEnded = resolve;
  });

  constructor(private readonly maxBacklogBytes: number) {}

  handlePart({ head, text }: ResponsePart): void {
    if (head) {
      const body = head.hasBody ? this.openBody() : null;
      this.resolve(new Response(body, { status: head.status, headers: new Headers(head.headers) }));
    } else if (text === undefined || (this.body?.desiredSize ?? 0) < 0) this.end();
    else this.body?.enqueue(Buffer.from(text));
  }

  /** If the head has not arrived, the response is an error. */
  end(): void {
    this.resolve(problemResponse(replicaLost()));
    this.body?.close();
    this.body = undefined;
    this.resolveEnded();
  }

  private openBody(): ReadableStream<Uint8Array> {
    const start = (controller: ReadableStreamDefaultController<Uint8Array>): void => {
      this.body = controller;
    };
    const cancel = (): void => {
      this.body = undefined;
      this.end();
    };
    return new ReadableStream({ start, cancel }, { highWaterMark: this.maxBacklogBytes, size: ({ length }) => length });
  }
}
