import { isUtf8 } from 'node:buffer';
import { getBOMEncoding, isomorphicDecode, legacyHookDecode, normalizeEncoding } from '@exodus/bytes/encoding.js';
import { Refusal } from '../../../kernel/threads/answer-job.js';
import type { FetchedPage } from './fetch-page.js';
import { readableText } from './readable-text.js';

const MAX_TITLE_LENGTH = 300;
/** html-encoding-sniffer stops at 1,024 bytes, but browsers start again for a declaration that comes later. */
const DECLARATION_BYTES = 16_384;

export interface PageJob extends FetchedPage {
  offset: number;
  maxLength: number;
}

export interface PageText {
  url: string;
  title?: string;
  text: string;
  totalLength: number;
  /** Where to go on, when there is more. */
  nextOffset?: number;
}

function declaredIn(body: Uint8Array): string | undefined {
  const start = isomorphicDecode(body.subarray(0, DECLARATION_BYTES)).replace(/<!--[\s\S]*?(?:-->|$)/g, '');
  const label = /(?:<meta\s[^<>]*?charset|^<\?xml\s[^>]*?encoding)\s*=[\s"']*([\w:.-]+)/i.exec(start)?.[1];
  // A declaration that could be read byte by byte is not in UTF-16, whatever it says.
  return normalizeEncoding(label ?? '')?.startsWith('utf-16') ? 'utf-8' : label;
}

/** In HTML's order: a byte order mark, the header, the markup's own declaration, and last a guess. */
function encodingOf({ body, charset, mediaType }: FetchedPage): string {
  const declared = /html|xml|^$/.test(mediaType) ? declaredIn(body) : undefined;
  const labels = [getBOMEncoding(body), charset, declared].flatMap((label) => label || []);
  // "replacement" stands for the character sets that browsers refuse to decode.
  const encoding = labels.map(normalizeEncoding).find((name) => name && name !== 'replacement');
  if (encoding || isUtf8(body)) return encoding ?? 'utf-8';
  if (labels[0]) throw new Refusal(`Its character set, ${labels[0].slice(0, 40)}, is not supported.`);
  return 'windows-1252';
}

export function readPage(job: PageJob): PageText {
  const { url, mediaType, body, offset, maxLength } = job;
  const decoded = legacyHookDecode(body, encodingOf(job));
  const isHtml = mediaType ? mediaType.includes('html') : /^\s*<(!doctype html|html|head|body)/i.test(decoded);
  if (!isHtml && decoded.includes('\0')) throw new Refusal('It is not text. Only HTML and text can be read.');
  const { title, text } = isHtml ? readableText(decoded, url) : { title: '', text: decoded.replace(/\r\n?/g, '\n') };
  if (!text.trim()) throw new Refusal(`It has no text.${isHtml ? ' It may need JavaScript, which is not run.' : ''}`);
  if (offset >= text.length) throw new Refusal(`The offset is past its end: it has ${text.length} characters.`);
  let end = offset + maxLength;
  // Not between the halves of a character.
  if (/[\udc00-\udfff]/.test(text.charAt(end))) end--;
  return {
    url,
    ...(title && { title: title.slice(0, MAX_TITLE_LENGTH) }),
    text: text.slice(offset, end),
    totalLength: text.length,
    ...(end < text.length && { nextOffset: end }),
  };
}
