import type { IncomingMessage } from 'node:http';
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import type { GatewayError } from '../../../errors.js';
import { explainNetworkError } from './http-failures.js';
import { oversized } from './transport.js';

export function isEventStream(response: IncomingMessage): boolean {
  return response.headers['content-type']?.toLowerCase().startsWith('text/event-stream') ?? false;
}

export function isSuccess({ statusCode = 0 }: IncomingMessage): boolean {
  return statusCode >= 200 && statusCode < 300;
}

export function readText(
  response: IncomingMessage,
  maxBytes: number,
  onText: (text: string) => void,
  onError: (error: GatewayError) => void,
): void {
  const chunks: Buffer[] = [];
  let bytes = 0;
  response.on('data', (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes <= maxBytes) return void chunks.push(chunk);
    onError(oversized(maxBytes));
    response.destroy();
  });
  response.on('error', (error) => onError(explainNetworkError(error)));
  response.on('end', () => {
    const text = (chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks, bytes)).toString();
    onText(text.charCodeAt(0) === 0xfeff ? text.slice(1) : text);
  });
}

interface EventReader {
  onEvent(event: EventSourceMessage): void;
  onRetry?(ms: number): void;
  /** Called once. `error` is set when the stream did not end in good order. */
  onEnd(error?: GatewayError): void;
}

export function readEvents(response: IncomingMessage, maxBytes: number, reader: EventReader): void {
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
  response.setEncoding('utf8');
  let isFirst = true;
  response.on('data', (text: string) => {
    if (!failure) parser.feed(isFirst && text.charCodeAt(0) === 0xfeff ? text.slice(1) : text);
    isFirst = false;
  });
  response.on('error', (error) => {
    failure ??= explainNetworkError(error);
  });
  response.on('close', () => reader.onEnd(failure));
}

export function isMessageEvent({ event = 'message', data }: EventSourceMessage): boolean {
  return event === 'message' && data !== '';
}
