import { STATUS_CODES } from 'node:http';
import { GatewayError } from '../../../kernel/errors.js';
import type { RpcError } from '../../../protocol/messages.js';
import type { HttpResponse } from './http-response.js';

const NETWORK_CAUSES: Record<string, string> = {
  ECONNREFUSED: 'The server refused the connection. Check that it is running.',
  ENOTFOUND: "The server's host name was not found. Check its URL.",
  EAI_AGAIN: "The server's host name could not be looked up. Check the network.",
  ETIMEDOUT: 'The connection to the server timed out.',
  EHOSTUNREACH: 'There is no route to the server.',
  ENETUNREACH: 'There is no route to the server.',
  ECONNRESET: 'The server closed the connection before it had answered.',
  UND_ERR_SOCKET: 'The server closed the connection before it had answered.',
  UND_ERR_RES_CONTENT_LENGTH_MISMATCH: 'The server closed the connection before it had answered.',
  UND_ERR_CONNECT_TIMEOUT: 'The connection to the server timed out.',
  EPIPE: 'The server closed the connection before it had answered.',
  ERR_SSL_WRONG_VERSION_NUMBER: 'The server does not speak HTTPS. Check whether its URL should start with http://.',
  UND_ERR_INVALID_ARG: 'A configured header, or a character in one, is not allowed.',
};

/** Uses only the error's code, because its message may hold an address that users must not learn. */
export function explainNetworkError(error: unknown): GatewayError {
  if (error instanceof GatewayError) {
    return error.code === 'address_refused' ? new GatewayError('upstream_unreachable', error.message) : error;
  }
  const { code = 'unknown', name } = error as NodeJS.ErrnoException;
  if (name === 'HTTPParserError') return new GatewayError('upstream_unreachable', "The server's answer is not HTTP.");
  const other = /CERT|SIGNATURE/.test(code) ? "The server's certificate was not accepted" : 'The connection failed';
  return new GatewayError('upstream_unreachable', NETWORK_CAUSES[code] ?? `${other} (${code}).`);
}

/** The server answered, with a status other than 2xx. */
export class HttpStatusError extends GatewayError {
  constructor(
    readonly httpStatus: number,
    message: string,
    /** Its `WWW-Authenticate`. */
    readonly challenge?: string,
  ) {
    super(httpStatus === 401 || httpStatus === 403 ? 'upstream_unauthorized' : 'upstream_failed', message);
  }
}

export const CHECK_HEADERS_ADVICE = ' Check the credentials in its headers.';

function adviceFor(status: number): string {
  if (status === 401 || status === 403) return CHECK_HEADERS_ADVICE;
  if (status === 404 || status === 405) return ' Check that the URL is its MCP endpoint.';
  if (status === 508) return ' It leads back to this gateway, so it is not followed.';
  return status >= 300 && status < 400 ? ' Use the URL that it redirects to.' : '';
}

export function explainStatus({ statusCode, headers }: HttpResponse, rpcError?: RpcError): HttpStatusError {
  const status = `HTTP ${statusCode} ${STATUS_CODES[statusCode] ?? ''}`.trim();
  const words = rpcError ? `: ${rpcError.message.replace(/\.$/, '')}` : '';
  const message = `The server answered ${status}${words}.${adviceFor(statusCode)}`;
  return new HttpStatusError(statusCode, message, headers.get('www-authenticate'));
}
