import { STATUS_CODES } from 'node:http';
import { messageOf } from '../../../kernel/errors.js';
import { IMPLEMENTATION } from '../../../kernel/version.js';
import { type Download, download, withDeadline } from './download.js';

const MAX_REDIRECTS = 5;
const TIMEOUT_MS = 20_000;
const REDIRECTS = [301, 302, 303, 307, 308];
const TEXT_TYPE = /^(text\/.+|application\/(.+\+)?(json|xml|yaml|javascript)|)$/;
const HEADERS = { accept: 'text/html, text/*;q=0.9, */*;q=0.1', 'user-agent': `Toolbay/${IMPLEMENTATION.version}` };

export interface FetchedPage {
  /** After redirects. */
  url: string;
  /** Empty when the server names none. */
  mediaType: string;
  charset?: string;
  body: Uint8Array;
}

function mediaTypeOf(headers: Download['headers']): string {
  return (headers.get('content-type') ?? '').replace(/;.*/, '').trim().toLowerCase();
}

function parseUrl(written: string, base?: URL): URL {
  const url = URL.canParse(written, base?.href) ? new URL(written, base) : undefined;
  const subject = base ? 'The address that it redirects to' : 'The address';
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error(`${subject} must start with http:// or https://.`);
  if (url.username || url.password) throw new Error(`${subject} may not hold a user name or password.`);
  return url;
}

/** Follows redirects one by one, so that each address meets the guard. `allowed` is what the operator exempts from it. */
export function fetchPage(
  address: string,
  allowed: boolean | readonly string[],
  signal: AbortSignal,
): Promise<FetchedPage> {
  return withDeadline(TIMEOUT_MS, signal, async (signal) => {
    let url = parseUrl(address);
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const { status, headers, body } = await download(url, {
        headers: HEADERS,
        isGuarded: typeof allowed === 'boolean' ? !allowed : !allowed.includes(url.origin),
        signal,
        wantsBody: (head) => head.status < 300 && TEXT_TYPE.test(mediaTypeOf(head.headers)),
      }).catch((error) => {
        // The guard names the setting for servers, which does not count here.
        const reason = messageOf(error).replace('"allowPrivateAddresses"', '"search.allowPrivateAddresses"');
        throw new Error(redirects > 0 ? `It redirects to ${url.origin}. ${reason}` : reason);
      });
      const location = headers.get('location');
      if (location && REDIRECTS.includes(status)) {
        // Headers are read as Latin-1, but servers write addresses in UTF-8.
        url = parseUrl(Buffer.from(location, 'latin1').toString(), url);
        continue;
      }
      if (status >= 300)
        throw new Error(`${`The server answered HTTP ${status} ${STATUS_CODES[status] ?? ''}`.trim()}.`);
      const mediaType = mediaTypeOf(headers);
      if (!TEXT_TYPE.test(mediaType))
        throw new Error(`It is ${mediaType.slice(0, 100)}. Only HTML and text can be read.`);
      const charset = /;\s*charset\s*=\s*["']?([\w:.-]+)/i.exec(headers.get('content-type') ?? '')?.[1];
      return { url: url.href, mediaType, charset, body };
    }
    throw new Error(`The server redirected more than ${MAX_REDIRECTS} times.`);
  });
}
