import { GatewayError, messageOf } from '../kernel/errors.js';
import { readBody } from '../kernel/read-body.js';
import { NestingError, parseJson } from '../protocol/json.js';

function tooLarge(maxBytes: number): GatewayError {
  return new GatewayError('too_large', `The request is larger than ${maxBytes} bytes (limits.requestBytes).`);
}

/** A request's JSON, or undefined when it has no body. */
export async function readJson(request: Request, maxBytes: number): Promise<unknown> {
  const length = request.headers.get('content-length');
  if (Number(length) > maxBytes) throw tooLarge(maxBytes);
  try {
    // Cancelling the body would close the connection before the refusal is sent.
    const text = await (length === null
      ? readBody(request.body?.values({ preventCancel: true }), maxBytes)
      : request.text());
    if (text === undefined) throw tooLarge(maxBytes);
    return text === '' ? undefined : parseJson(text);
  } catch (error) {
    if (error instanceof GatewayError) throw error;
    if (error instanceof NestingError) throw new GatewayError('malformed', `The request's ${error.message}.`);
    if (!(error instanceof SyntaxError)) {
      const message = 'The body ended before it was whole, or a body parser in front of the gateway has read it.';
      throw new GatewayError('malformed', message);
    }
    // The parser's message may quote the body, which may hold a secret. Only the place is passed on.
    const place = /at position \d+/.exec(messageOf(error))?.[0];
    throw new GatewayError('malformed', `The body is not valid JSON${place ? ` (${place})` : ''}.`);
  }
}
