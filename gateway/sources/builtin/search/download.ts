import { promisify } from 'node:util';
import { brotliDecompress, unzip } from 'node:zlib';
import type { GatewayError } from '../../../kernel/errors.js';
import { describeDuration } from '../../../kernel/timing.js';
import { readBytes } from '../../servers/transports/http-bodies.js';
import { HttpClient } from '../../servers/transports/http-client.js';

const MAX_MIB = 5;
const MAX_BYTES = MAX_MIB * 1024 * 1024;
const TOO_LARGE = `The answer is larger than ${MAX_MIB} MiB.`;
const DECOMPRESSORS = new Map([
  ['gzip', promisify(unzip)],
  ['x-gzip', promisify(unzip)],
  ['deflate', promisify(unzip)],
  ['br', promisify(brotliDecompress)],
]);

export interface Download {
  status: number;
  headers: ReadonlyMap<string, string>;
  body: Buffer;
}

interface DownloadOptions {
  headers: Record<string, string>;
  /** Reaches public addresses only. */
  isGuarded: boolean;
  signal: AbortSignal;
  /** Asked before the body is read. When it says no, the body is empty. */
  wantsBody?(head: Omit<Download, 'body'>): boolean;
}

/** Gives `work` a signal that also ends when the time is up. */
export async function withDeadline<Result>(
  milliseconds: number,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const deadline = new AbortController();
  const timeout = new Error(`The server did not finish its answer within ${describeDuration(milliseconds)}.`);
  const timer = setTimeout(() => deadline.abort(timeout), milliseconds);
  try {
    return await work(AbortSignal.any([signal, deadline.signal]));
  } finally {
    clearTimeout(timer);
  }
}

async function decompress({ headers, body }: Download): Promise<Buffer> {
  const encoding = headers.get('content-encoding')?.toLowerCase() ?? '';
  const decompressor = DECOMPRESSORS.get(encoding);
  if (!decompressor || body.length === 0) return body;
  return decompressor(body, { maxOutputLength: MAX_BYTES }).catch(({ code }: NodeJS.ErrnoException) => {
    throw new Error(code === 'ERR_BUFFER_TOO_LARGE' ? TOO_LARGE : `The answer is not valid ${encoding}.`);
  });
}

/** One GET, of limited size both before and after decompression. A redirect is returned, not followed. */
export async function download(url: URL, options: DownloadOptions): Promise<Download> {
  const { isGuarded, signal, wantsBody } = options;
  signal.throwIfAborted();
  const client = new HttpClient(isGuarded);
  const finished = new AbortController();
  const headers = { ...options.headers, 'accept-encoding': 'gzip, br' };
  try {
    const compressed = await new Promise<Download>((resolve, reject) => {
      signal.addEventListener('abort', () => reject(signal.reason), { signal: finished.signal });
      client.send(
        { method: 'GET', url, headers, privateHeaders: {}, keepsRedirects: true },
        (response) => {
          const head = { status: response.statusCode, headers: response.headers };
          if (wantsBody?.(head) === false) return resolve({ ...head, body: Buffer.alloc(0) });
          const fail = (error: GatewayError): void =>
            reject(error.code === 'upstream_failed' ? new Error(TOO_LARGE) : error);
          readBytes(response, MAX_BYTES, (body) => resolve({ ...head, body }), fail);
        },
        reject,
      );
    });
    return { ...compressed, body: await decompress(compressed) };
  } finally {
    finished.abort();
    client.close();
  }
}
