// Node's own decodes a stream several times more slowly.
import { TextDecoder } from '@exodus/bytes/encoding-lite.js';
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import type { GatewayError } from '../../../kernel/errors.js';
import type { HttpResponse } from './http-response.js';
import { oversized } from './transport.js';

const UTF8 = new TextDecoder();

/** False for a failure, whatever its type. */
export function isEventStream(response: HttpResponse): boolean {
  return isSuccess(response) && /^text\/event-stream/i.test(response.headers.get('content-type') ?? '');
}

export function isSuccess({ statusCode }: HttpResponse): boolean {
  return statusCode >= 200 && statusCode < 300;
}

type ReadWhole<Body> = (
  response: HttpResponse,
  maxBytes: number,
  onBody: (body: Body) => void,
  /** The code is `upstream_failed` only for a body that is too large. */
  onError: (error: GatewayError) => void,
) => void;

export const readBytes: ReadWhole<Buffer> = (response, maxBytes, onBody, onError) => {
  const chunks: Buffer[] = [];
  let bytes = 0;
  response.read({
    onData(chunk) {
      bytes += chunk.length;
      if (bytes <= maxBytes) chunks.push(chunk);
      else response.destroy();
    },
    onEnd(error) {
      const failure = bytes > maxBytes ? oversized(maxBytes) : error;
      if (failure) onError(failure);
      else onBody(Buffer.concat(chunks, bytes));
    },
  });
};

export const readText: ReadWhole<string> = (response, maxBytes, onBody, onError) =>
  readBytes(response, maxBytes, (body) => onBody(UTF8.decode(body)), onError);

interface EventReader {
  onEvent(event: EventSourceMessage): void;
  onRetry?(ms: number): void;
  /** Called once. `error` is set when the stream did not end in good order. */
  onEnd(error?: GatewayError): void;
}

export function readEvents(response: HttpResponse, maxBytes: number, reader: EventReader): void {
  let failure: GatewayError | undefined;
  const refuse = (): void => {
    failure ??= oversized(maxBytes);
    response.destroy();
  };
  const parser = createParser({
    maxBufferSize: maxBytes,
    onEvent(event) {
      if (event.data.length > maxBytes) refuse();
      else if (!failure) reader.onEvent(event);
    },
    onRetry: reader.onRetry,
    onError(error) {
      if (error.type === 'max-buffer-size-exceeded') refuse();
    },
  });
  const decoder = new TextDecoder();
  response.read({
    onData(chunk) {
      if (!failure) parser.feed(decoder.decode(chunk, { stream: true }));
    },
    onEnd: (error) => reader.onEnd(failure ?? error),
  });
}

export function isMessageEvent({ event = 'message', data }: EventSourceMessage): boolean {
  return event === 'message' && data !== '';
}
